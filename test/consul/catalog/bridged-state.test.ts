/** State in the shape that the bridged provider writes: zero values, Go's durations, and properties left out. */
import { expect, test } from "vitest";
import type { Bag } from "../../../src/model/value.ts";
import { useConsul } from "../../support/agents.ts";
import { useProvider } from "../../support/driver.ts";

const agent = await useConsul();
const provider = await useProvider("consul", agent);
await agent.api("PUT", "/v1/catalog/register", { Node: "host", Address: "192.0.2.1" });

const datacenter = "dc1";
const blankKey = { default: "", delete: false, flags: 0, name: "" };
const check = { checkId: "c", name: "c", tcp: "192.0.2.1:80", interval: "60s", timeout: "1500ms" };
const caConfig = { LeafCertTTL: "24h", IntermediateCertTTL: "8760h" };

const cases: { type: string; id?: string; program: Bag; outputs: Bag }[] = [
  {
    type: "KeyPrefix",
    id: "pear/",
    program: { pathPrefix: "pear/", subkeyCollection: [{ path: "a", value: "1" }] },
    outputs: { datacenter, namespace: null, subkeys: {}, subkeyCollection: [{ path: "a", value: "1", flags: 0 }] },
  },
  {
    type: "Keys",
    id: "consul",
    program: {
      keys: [
        { path: "b", value: "1" },
        { path: "a", name: "read" },
      ],
    },
    outputs: {
      datacenter,
      var: { read: "" },
      keys: [
        { ...blankKey, path: "a", name: "read", value: "", flags: 3 },
        { ...blankKey, path: "b", value: "1" },
      ],
    },
  },
  {
    type: "Node",
    id: "barge-192.0.2.2",
    program: { name: "barge", address: "192.0.2.2" },
    outputs: { datacenter, meta: {} },
  },
  {
    type: "Service",
    id: "ledger",
    program: { name: "ledger", node: "host", weights: { passing: 10, warning: 1 }, checks: [check] },
    outputs: {
      datacenter,
      serviceId: "ledger",
      address: "192.0.2.1",
      namespace: "",
      partition: "",
      port: 0,
      tags: [],
      meta: {},
      enableTagOverride: false,
      weights: { passing: 10 },
      checks: [
        {
          ...check,
          interval: "1m0s",
          timeout: "1.5s",
          deregisterCriticalServiceAfter: "30s",
          headers: [],
          http: "",
          method: "GET",
          notes: "",
          status: "critical",
          tlsSkipVerify: false,
        },
      ],
    },
  },
  {
    type: "CatalogEntry",
    id: "tug-192.0.2.3-[a]",
    program: { node: "tug", address: "192.0.2.3", services: [{ name: "a" }] },
    outputs: { datacenter, services: [{ name: "a", id: "", address: "", port: 0, tags: [] }] },
  },
  { type: "AgentService", id: "local", program: { name: "local" }, outputs: { address: "", port: 0, tags: [] } },
  {
    type: "AutopilotConfig",
    id: "consul-autopilot-dc1",
    program: { serverStabilizationTime: "60s" },
    outputs: {
      cleanupDeadServers: true,
      disableUpgradeMigration: false,
      lastContactThreshold: "200ms",
      maxTrailingLogs: 250,
      redundancyZoneTag: "",
      serverStabilizationTime: "1m0s",
      upgradeVersionTag: "",
    },
  },
  {
    type: "CertificateAuthority",
    id: "consul-ca",
    program: { connectProvider: "consul", config: caConfig },
    outputs: { configJson: JSON.stringify(caConfig) },
  },
  {
    type: "PreparedQuery",
    program: { name: "q", service: "a", failover: { nearestN: 1 } },
    outputs: {
      connect: false,
      dns: null,
      template: null,
      failover: { nearestN: 1, datacenters: [], targets: [] },
      near: "",
      nodeMeta: {},
      session: "",
      storedToken: "",
      tags: [],
    },
  },
];

test.each(cases)("a bridged $type keeps its ID and shows no change", async ({ type, id, program, outputs }) => {
  const resource = await provider.create(type, program);
  expect(resource.id).toEqual(id ?? expect.stringMatching(/^[\da-f-]{36}$/));
  resource.saved = {
    id: resource.id,
    inputs: { ...program, __defaults: [] },
    outputs: { ...program, ...outputs, id: resource.id, __meta: "{}" },
  };
  expect((await resource.preview(program)).changes).toEqual({});
  expect(await resource.refresh()).toEqual([]);
  expect((await resource.preview(program)).changes).toEqual({});
});

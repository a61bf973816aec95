import { expect, test } from "vitest";
import { useConsul } from "../../support/agents.ts";
import { inClear, Provider, settingsFor, useProvider } from "../../support/driver.ts";
import { eventually } from "../../support/eventually.ts";
import { fetchStored } from "../../support/lifecycle.ts";
import { startProxy } from "../../support/proxy.ts";
import { tokenWith } from "../acl/support.ts";
import { losingFirstReply, tappedProvider } from "../kv/tap.ts";

const nodeId = "8f246b77-f3e1-ff88-5b48-8ec93abf3e05";
const config = {
  node_name: "harbour",
  node_id: nodeId,
  domain: "fleet",
  session_ttl_min: "7s",
  dns_config: { node_ttl: "9s" },
  telemetry: { metrics_prefix: "fleet" },
};
const agent = await useConsul({ datacenter: "north", config });
const provider = await useProvider("consul", agent);
const AUTOPILOT = "/v1/operator/autopilot/configuration";

test("getDatacenters, getAgentConfig and getAgentSelf describe the agent", async () => {
  expect(await provider.invoke("getDatacenters")).toEqual({ id: "-", datacenters: ["north"] });
  const version = expect.stringMatching(/^\d+\.\d+/);
  expect(await provider.invoke("getAgentConfig")).toMatchObject({
    datacenter: "north",
    nodeId,
    nodeName: "harbour",
    server: true,
    version,
  });
  expect(await provider.invoke("getAgentSelf")).toMatchObject({
    name: "harbour",
    datacenter: "north",
    domain: "fleet",
    version,
    devMode: true,
    serverMode: true,
    logLevel: "INFO",
    aclDefaultPolicy: "deny",
    aclDatacenter: "north",
    enableUi: true,
    enableUpdateCheck: false,
    enableCoordinates: true,
    clientAddr: "127.0.0.1",
    sessionTtlMin: "7s",
    serfLanBindAddr: `127.0.0.1:${agent.ports.serfLan}`,
    addresses: { http: `127.0.0.1:${agent.ports.http}` },
    ports: { http: agent.ports.http, server: agent.ports.server, dns: -1 },
    dns: { node_ttl: "9s" },
    telemetry: { statsite_prefix: "fleet" },
    tlsMinVersion: "TLSv1_2",
    tlsKeyFile: "",
  });
});

test("settings that are as a cluster starts are not listed", async () => {
  expect([await provider.list("AutopilotConfig"), await provider.list("CertificateAuthority")]).toEqual([[], []]);
});

test("getAutopilotHealth reports the servers", async () => {
  const server = {
    id: nodeId,
    name: "harbour",
    leader: true,
    voter: true,
    serfStatus: "alive",
    stableSince: expect.stringMatching(/ \+0000 UTC$/),
  };
  await eventually(async () =>
    expect(await provider.invoke("getAutopilotHealth")).toMatchObject({
      healthy: true,
      failureTolerance: 0,
      servers: [server],
    }),
  );
});

test("getAutopilotHealth reports an unhealthy cluster, which Consul sends under 429", async () => {
  await using proxy = await startProxy(agent);
  proxy.breakNext(/autopilot/, { status: 429, body: '{"Healthy":false,"Servers":[{"Name":"sunk"}]}' });
  await using behind = await Provider.start("consul", settingsFor("consul", proxy));
  expect(await behind.invoke("getAutopilotHealth")).toMatchObject({ healthy: false, servers: [{ name: "sunk" }] });
});

test("AutopilotConfig keeps the quorum that it has no field for", async () => {
  await agent.api("PUT", AUTOPILOT, { ...(await fetchStored(agent, AUTOPILOT)), MinQuorum: 3 });
  expect((await provider.create("AutopilotConfig", { maxTrailingLogs: 9 })).id).toBe("consul-autopilot-north");
  expect(await fetchStored(agent, AUTOPILOT)).toMatchObject({ MinQuorum: 3, MaxTrailingLogs: 9 });
});

test("CertificateAuthority takes one form of settings, and keeps both secret", async () => {
  const config = { LeafCertTTL: "25h", IntermediateCertTTL: "8760h" };
  const inputs = { connectProvider: "consul", config };
  await expect(provider.create("CertificateAuthority", { connectProvider: "consul" })).rejects.toThrow("exactly one");
  await expect(provider.create("CertificateAuthority", { ...inputs, configJson: "{}" })).rejects.toThrow("exactly one");
  await provider.create("CertificateAuthority", inputs);
  const imported = await provider.import("CertificateAuthority", "anything");
  expect(imported.id).toBe("consul-ca");
  expect(inClear(imported.saved)).not.toContain("25h");
  expect((await imported.preview(inputs)).op).toBe("same");
});

test("a stored token that reads as hidden is neither recorded nor written", async () => {
  const { SecretID } = await tokenWith(agent, "queries", 'query_prefix "" { policy = "write" }');
  await using limited = await Provider.start("consul", settingsFor("consul", agent, SecretID));
  const inputs = { name: "guarded", service: "a", storedToken: agent.token };
  const query = await limited.create("PreparedQuery", inputs);
  expect(await query.refresh()).toEqual([]);
  await query.up({ ...inputs, service: "b" });

  const imported = await limited.import("PreparedQuery", query.id);
  expect(JSON.stringify([query.saved, imported.saved])).not.toContain("<hidden>");
  await expect(imported.up({ ...imported.inputs, service: "c" })).rejects.toThrow("Give storedToken");
  await expect(imported.up({ ...inputs, storedToken: "<hidden>" })).rejects.toThrow("placeholder");
  expect(await fetchStored(agent, `/v1/query/${query.id}`)).toMatchObject([
    { Token: agent.token, Service: { Service: "b" } },
  ]);
});

test("an imported query still asks its peer after an update", async () => {
  const Service = { Service: "ledger", Peer: "west" };
  const { ID } = await agent.api<{ ID: string }>("POST", "/v1/query", { Name: "abroad", Service });
  const query = await provider.import("PreparedQuery", ID);
  await query.up({ ...query.inputs, onlyPassing: true });
  expect(await fetchStored(agent, `/v1/query/${ID}`)).toMatchObject([{ Service: { ...Service, OnlyPassing: true } }]);
});

test("a template with an empty name keeps it, and so matches every name", async () => {
  const inputs = { name: "", service: "${name.full}", template: { type: "name_prefix_match", regexp: "" } };
  const query = await provider.create("PreparedQuery", inputs);
  expect(await agent.api("GET", "/v1/query/anything/explain")).toMatchObject({ Query: { ID: query.id } });
  expect((await provider.import("PreparedQuery", query.id)).inputs).toMatchObject(inputs);
});

test("a query whose reply is lost is found again, and a stranger's is not adopted", async () => {
  await using tap = await tappedProvider(agent, losingFirstReply);
  const query = await tap.provider.create("PreparedQuery", { name: "once", service: "a" });
  expect(tap.writes).toHaveLength(1);
  expect(await query.refresh()).toEqual([]);
  for (const service of ["a", "b"]) {
    tap.writes.length = 0;
    await expect(tap.provider.create("PreparedQuery", { name: "once", service })).rejects.toThrow("already has");
  }
});

test("a cluster that cannot peer yet says which setting it lacks", async () => {
  await expect(provider.create("PeeringToken", { peerName: "east" })).rejects.toThrow("Set ports.grpc_tls");
});

import { expect, test } from "vitest";
import { useConsul } from "../../support/agents.ts";
import { useProvider } from "../../support/driver.ts";
import { tokenWith } from "../acl/support.ts";

const agent = await useConsul({ config: { node_name: "harbour" } });
const provider = await useProvider("consul", agent);

const register = (body: object) => agent.api("PUT", "/v1/catalog/register", body);
const ID = "8f246b77-f3e1-ff88-5b48-8ec93abf3e05";
const east = {
  Node: "east",
  ID,
  Address: "192.0.2.1",
  NodeMeta: { rack: "a" },
  TaggedAddresses: { wan: "198.51.100.1" },
};
const west = { Node: "west", Address: "192.0.2.2", NodeMeta: { rack: "b" } };
const eastNode = {
  id: ID,
  name: "east",
  address: "192.0.2.1",
  meta: { rack: "a" },
  taggedAddresses: east.TaggedAddresses,
};
const check = { CheckID: "c", Name: "port", Notes: "n", Output: "ok" };
await register({
  ...east,
  Service: { ID: "till-1", Service: "till", Port: 80, Tags: ["z", "a"], Meta: { tier: "gold" } },
  Check: { ...check, ServiceID: "till-1", Status: "passing" },
});
await register({
  ...west,
  Service: { ID: "till-2", Service: "till", Address: "192.0.2.9", EnableTagOverride: true },
  Check: { ...check, ServiceID: "till-2" },
});
await register({ ...west, Service: { Service: "mill", Tags: ["a"] } });

test.each(["getNodes", "getCatalogNodes"])("%s lists nodes", async (name) => {
  expect(await provider.invoke(name)).toMatchObject({
    datacenter: "dc1",
    nodeNames: ["east", "harbour", "west"],
    nodeIds: [ID, expect.any(String), "west"],
  });
  const queryOptions = [{ nodeMeta: { rack: "a" }, requireConsistent: true, near: "_agent" }];
  expect((await provider.invoke(name, { queryOptions })).nodes).toEqual([eastNode]);
});

test("queryOptions choose the token and the datacenter, and can wait for a change", async () => {
  const ask = (options: object) => provider.invoke("getNodes", { queryOptions: [options] });
  const { SecretID } = await tokenWith(agent, "west", 'node "west" { policy = "read" }');
  expect((await ask({ token: SecretID })).nodeNames).toEqual(["west"]);
  await expect(ask({ datacenter: "dc9" })).rejects.toThrow("No path to datacenter");

  const started = performance.now();
  expect((await ask({ waitIndex: 1e9, waitTime: "400ms" })).nodeNames).toHaveLength(3);
  expect(performance.now() - started).toBeGreaterThan(390);
});

test.each(["getServices", "getCatalogServices"])("%s lists services and tags", async (name) => {
  expect(await provider.invoke(name)).toMatchObject({
    names: ["consul", "mill", "till"],
    services: { consul: "", mill: "a", till: "a z" },
    tags: { a: "mill till", z: "till" },
  });
});

test("getServices keeps the services that pass its filter", async () => {
  expect((await provider.invoke("getServices", { filter: '"z" in ServiceTags' })).names).toEqual(["till"]);
});

test.each(["getService", "getCatalogService"])("%s lists instances", async (name) => {
  expect((await provider.invoke(name, { name: "till", tag: "z" })).services).toEqual([
    {
      id: "till-1",
      name: "till",
      address: "192.0.2.1",
      port: "80",
      tags: ["a", "z"],
      meta: { tier: "gold" },
      enableTagOverride: "false",
      nodeId: ID,
      nodeName: "east",
      nodeAddress: "192.0.2.1",
      nodeMeta: { rack: "a" },
      taggedAddresses: east.TaggedAddresses,
      createIndex: expect.stringMatching(/^\d+$/),
      modifyIndex: expect.stringMatching(/^\d+$/),
    },
  ]);
  expect(await provider.invoke(name, { name: "till", filter: 'Node == "west"' })).toMatchObject({
    datacenter: "dc1",
    services: [{ address: "192.0.2.9", port: "0", enableTagOverride: "true" }],
  });
});

test("getServiceHealth gives passing instances unless told otherwise", async () => {
  const tags = ["z", "a"];
  expect((await provider.invoke("getServiceHealth", { name: "till" })).results).toEqual([
    {
      nodes: [{ ...eastNode, datacenter: "dc1" }],
      services: [{ id: "till-1", name: "till", address: "", port: 80, tags, meta: { tier: "gold" } }],
      checks: [
        {
          id: "c",
          name: "port",
          node: "east",
          status: "passing",
          notes: "n",
          output: "ok",
          serviceId: "till-1",
          serviceName: "till",
          serviceTags: tags,
        },
      ],
    },
  ]);
  const count = async (args: object) =>
    (await provider.invoke("getServiceHealth", { name: "till", passing: false, ...args })).results;
  expect(await count({ near: "_agent" })).toHaveLength(2);
  for (const args of [{ tag: "z" }, { nodeMeta: { rack: "b" } }, { filter: "Service.Port == 80" }]) {
    expect(await count(args)).toHaveLength(1);
  }
});

test("getServiceHealth waits for a healthy instance, and fails when none comes", async () => {
  const waiting = provider.invoke("getServiceHealth", { name: "slow", waitFor: "2m" });
  await expect(provider.invoke("getServiceHealth", { name: "never", waitFor: "200ms" })).rejects.toThrow(
    "within 200ms",
  );
  await register({ ...west, Service: { Service: "slow" } });
  expect((await waiting).results).toHaveLength(1);
});

/** One object can be recorded with its datacenter or partition, or without. A delete must still know its successor. */
import { expect, test } from "vitest";
import { type Agent, stopAfterAll, useConsul } from "../support/agents.ts";
import { type Managed, Provider, type Saved, settingsFor } from "../support/driver.ts";
import { tokenWith } from "./acl/support.ts";
import { recordingScopes } from "./enterprise/tenants.ts";
import { valuesUnder } from "./kv/store.ts";
import { startFront } from "./stand-in.ts";

const agent = await useConsul();
const adopting = (at: Pick<Agent, "address" | "token">, token?: string, env = {}) =>
  Provider.start("consul", { ...settingsFor("consul", at, token), adopt: true }, { env });
const provider = await stopAfterAll(adopting(agent));
const scopes = new Set<string>();
const standIn = await stopAfterAll(startFront(agent, recordingScopes(scopes)));
const inPartition = (CONSUL_PARTITION: string) => adopting(standIn, undefined, { CONSUL_PARTITION });

const rules = ["key", "node", "service"].map((kind) => `${kind}_prefix "" { policy = "write" }`).join("\n");
const { SecretID: blindToTheAgent } = await tokenWith(agent, "no-agent", rules);
const address = "192.0.2.10";
await agent.api("PUT", "/v1/catalog/register", { Node: "barge", Address: address });

const kinds = [
  { type: "KeyPrefix", inputs: (name: string) => ({ pathPrefix: `${name}/`, subkeys: { a: "1" } }) },
  { type: "Keys", inputs: (name: string) => ({ keys: [{ path: name, value: "1", delete: true }] }) },
  { type: "Node", inputs: (name: string) => ({ name, address }) },
  { type: "Service", inputs: (name: string) => ({ name, node: "barge" }) },
  { type: "CatalogEntry", inputs: (name: string) => ({ node: `${name}-entry`, address }) },
];

/** As the bridged provider records what it did not learn. */
function blank(resource: Managed, field: string): void {
  const saved = resource.saved as Saved;
  const outputs = Object.entries(saved.outputs).filter(([key]) => !key.startsWith("__"));
  resource.saved = { ...saved, outputs: { ...Object.fromEntries(outputs), [field]: "" } };
}

test.each(kinds)("a $type with no recorded datacenter is given it in place", async ({ type, inputs }) => {
  const resource = await provider.create(type, inputs("named"));
  blank(resource, "datacenter");
  await provider.configure();
  expect((await resource.preview({ ...inputs("named"), datacenter: "dc2" })).op).toBe("replace");
  expect((await resource.up({ ...inputs("named"), datacenter: "dc1" })).op).toBe("update");
  expect(await resource.refresh()).toEqual([]);
});

test.each(kinds)("a $type with no recorded datacenter survives a rename", async ({ type, inputs }) => {
  const old = await provider.create(type, inputs("renamed"));
  blank(old, "datacenter");
  await provider.configure();
  const renamed = await provider.create(type, inputs("renamed"));
  await old.destroy();
  expect(await renamed.refresh()).toEqual([]);
});

test.each(kinds)("a $type survives a rename under a token that may not ask the agent", async ({ type, inputs }) => {
  const old = await provider.create(type, inputs("weak"));
  await using weak = await adopting(agent, blindToTheAgent);
  const renamed = await weak.create(type, inputs("weak"), "renamed");
  old.provider = weak;
  await old.destroy();
  expect(await renamed.refresh()).toEqual([]);
  expect(renamed.outputs.datacenter).toBe("dc1");
});

test("a key survives passing to a resource with no recorded datacenter", async () => {
  const inputs = kinds[1].inputs("passed/a");
  const [from, to] = [await provider.create("Keys", inputs), await provider.create("Keys", { keys: [] })];
  blank(to, "datacenter");
  await provider.configure();
  await to.up(inputs);
  await from.up({ keys: [] });
  expect(await valuesUnder(agent, "passed/")).toEqual({ a: "1" });
});

test.each(kinds.slice(0, 4))("a $type from before CONSUL_PARTITION was recorded survives a rename", async (kind) => {
  await using north = await inPartition("north");
  const old = await north.create(kind.type, kind.inputs("north"));
  blank(old, "partition");
  await north.configure();
  const renamed = await north.create(kind.type, { ...kind.inputs("north"), partition: "north" });
  await old.destroy();
  expect(await renamed.refresh()).toEqual([]);
});

test.each(kinds.slice(0, 4))("a $type stays in the partition that CONSUL_PARTITION gave it", async (kind) => {
  await using north = await inPartition("north");
  await using south = await inPartition("south");
  const inputs = kind.inputs("stays");
  const resource = await north.create(kind.type, inputs);
  resource.provider = south;
  scopes.clear();
  expect(await resource.refresh()).toEqual([]);
  expect((await resource.preview(inputs)).op).toBe("same");
  await resource.destroy();
  expect([...scopes]).toEqual([expect.stringMatching(/^north\//)]);
});

test("an outer prefix spares an inner one's keys when neither state has their partition", async () => {
  await using north = await inPartition("north");
  const inputs = { pathPrefix: "outer/in/", subkeys: { b: "2" } };
  const outer = await north.create("KeyPrefix", { pathPrefix: "outer/", subkeys: { a: "1" } });
  const inner = await north.create("KeyPrefix", inputs);
  for (const prefix of [outer, inner]) blank(prefix, "partition");
  await north.configure();
  await inner.check(inputs);
  await outer.destroy();
  expect(await valuesUnder(agent, "outer/")).toEqual({ "in/b": "2" });
});

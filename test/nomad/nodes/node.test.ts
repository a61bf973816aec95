import { expect, test } from "vitest";
import { Provider, settingsFor, UNKNOWN, useProvider } from "../../support/driver.ts";
import { eventually, failureOf } from "../../support/eventually.ts";
import { fetchStored } from "../../support/lifecycle.ts";
import { startProxy } from "../../support/proxy.ts";
import { joinClient, useServer } from "./clients.ts";

const [server, impatient] = await Promise.all([
  useServer(),
  useServer({ heartbeat_grace: "4s", min_heartbeat_ttl: "1s" }),
]);
const provider = await useProvider("nomad", server);
const NO_SUCH_ID = "00000000-0000-4000-8000-000000000000";

test.concurrent.each([
  [{}, "give either name or nodeId"],
  [{ name: "a", nodeId: NO_SUCH_ID }, "give either name or nodeId"],
  [{ nodeId: "5f0c9d1e" }, "nodeId must be a whole ID"],
  [{ name: "a", drain: true, eligible: true }, "eligible cannot be true while drain is"],
  [{ name: "a", drainDeadline: "0s" }, "drainDeadline must be longer than zero"],
  [{ name: "a", drainDeadline: "1 hour" }, "drainDeadline must be a duration"],
  [{ name: "a", meta: { "a/b": "c" } }, 'meta cannot have the key "a/b"'],
])("%j is refused", async (inputs, words) => {
  await expect(provider.resource("Node").check(inputs)).rejects.toThrow(words);
});

test.concurrent("a create waits until the client has joined", async () => {
  const node = provider.resource("Node");
  const inputs = { name: 'late "one"' };
  expect((await node.preview(inputs)).outputs.nodeId).toBe(UNKNOWN);
  const created = node.up(inputs);
  await eventually(() => expect(node.logged()).toContain('no node named "late "one"" has joined'));
  await using client = await joinClient(server, inputs.name);
  await created;
  expect(node.outputs).toMatchObject({ id: client.id, nodeId: client.id, status: "ready", datacenter: "dc1" });
  expect(await node.refresh()).toEqual([]);
  expect((await node.preview({ nodeId: client.id.toUpperCase() })).op).toBe("same");
  expect(await node.preview({ name: "other" })).toMatchObject({ op: "replace", deleteFirst: false });

  expect(await provider.list("Node")).toContainEqual({ id: client.id, name: inputs.name });
  for (const importId of [client.id, inputs.name]) {
    const imported = await provider.import("Node", importId);
    expect([imported.id, imported.inputs]).toEqual([client.id, inputs]);
    expect((await imported.preview(inputs)).op).toBe("same");
  }
});

test.concurrent.each([{ name: "never" }, { nodeId: NO_SUCH_ID }])(
  "a create of %j that is cut short leaves nothing in the state",
  async (inputs) => {
    await using provider = await Provider.start("nomad", settingsFor("nomad", server));
    const node = provider.resource("Node");
    const failure = failureOf(node.up(inputs));
    await eventually(() => expect(node.logged()).toMatch(/no node .* has joined/));
    await provider.cancel();
    expect(await failure).toContain("cancelled");
    expect(node.saved).toBeUndefined();
  },
);

test.concurrent("a name that two live nodes have is refused, and a dead one that is still ready is passed over", async () => {
  await using first = await joinClient(server, "twin");
  await using second = await joinClient(server, "twin");
  const node = provider.resource("Node");
  const error = await node.up({ name: "twin" }).catch(String);
  for (const words of ['2 live nodes are named "twin"', first.id, second.id]) expect(error).toContain(words);
  expect(node.saved).toBeUndefined();

  await first.crash();
  await node.up({ name: "twin" });
  expect([node.id, (await first.stored()).Status]).toEqual([second.id, "ready"]);
});

test.concurrent("meta owns only its keys, and the scheduler sees them when the update ends", async () => {
  await using client = await joinClient(server, "labelled", { client: { meta: { rack: "static" } } });
  const url = `/v1/client/metadata?node_id=${client.id}`;
  const held = async () => (await server.api<{ Meta: object }>("GET", url)).Meta;
  await server.api("POST", url, { Meta: { theirs: "kept" } });
  const inputs = { name: client.name, meta: { rack: "r12", "team.name": "data", empty: "" } };
  const node = await provider.create("Node", inputs);
  expect((await client.stored()).Meta).toMatchObject({ ...inputs.meta, theirs: "kept" });
  expect(node.outputs.meta).toEqual(inputs.meta);

  await server.api("POST", url, { Meta: { theirs: "edited" } });
  expect(await node.refresh()).toEqual([]);
  await server.api("POST", url, { Meta: { empty: "by hand" } });
  expect(await node.refresh()).toEqual(["meta.empty"]);

  await node.up({ name: client.name, meta: { empty: "" } });
  const { Meta } = await client.stored();
  expect(Meta).toMatchObject({ rack: "static", empty: "", theirs: "edited" });
  expect(Object.keys(Meta)).not.toContain("team.name");

  await provider.configure();
  await node.destroy();
  expect(await held()).toMatchObject({ rack: "static", theirs: "edited" });
  expect(await held()).not.toHaveProperty("empty");
});

test.concurrent.each(["update", "delete"])("%s waits for a client that has lost its server", async (operation) => {
  await using client = await joinClient(server, `cut-off-${operation}`);
  await using proxy = await startProxy(server);
  await using provider = await Provider.start("nomad", settingsFor("nomad", proxy));
  const node = await provider.create("Node", { name: client.name, meta: { rack: "r1" }, drainOnDelete: false });
  proxy.breakNext(/client\/metadata/, ...Array(3).fill({ status: 404, body: "No path to node" }));
  await provider.configure();
  const rack = operation === "update" ? "r2" : undefined;
  await (rack ? node.up({ name: client.name, meta: { rack } }) : node.destroy());
  expect((await fetchStored(server, `/v1/client/metadata?node_id=${client.id}`)).Meta.rack).toBe(rack);
});

test.concurrent("eligibility is managed only while the program gives it", async () => {
  await using provider = await Provider.start("nomad", settingsFor("nomad", server));
  await using client = await joinClient(server, "cordoned");
  const { name } = client;
  const eligibility = async () => (await client.stored()).SchedulingEligibility;
  const disableByHand = () => client.post("eligibility", { Eligibility: "ineligible" });

  await disableByHand();
  const node = await provider.create("Node", { name });
  expect([await eligibility(), await node.refresh()]).toEqual(["ineligible", []]);
  await node.up({ name, eligible: true });
  expect(await eligibility()).toBe("eligible");
  await disableByHand();
  expect(await node.refresh()).toEqual(["eligible"]);

  for (const holdBack of [{ eligible: false }, { drain: true }]) {
    await node.up({ name, eligible: true });
    await node.up({ name, ...holdBack });
    expect([await eligibility(), await node.refresh()]).toEqual(["ineligible", []]);
    await node.up({ name });
    expect([await eligibility(), await node.refresh()]).toEqual(["eligible", []]);
  }
  await node.up({ name, drain: false, eligible: false });
  expect([await eligibility(), await node.refresh()]).toEqual(["ineligible", []]);

  // Declared again after a delete, it goes back to work, unless an operator has held it back since.
  await node.destroy();
  expect(await eligibility()).toBe("ineligible");
  await node.up({ name });
  expect(await eligibility()).toBe("eligible");
  await disableByHand();
  await provider.create("Node", { name });
  expect(await eligibility()).toBe("ineligible");
});

test.concurrent("a rename or a forced replacement does not drain the node that stays", async () => {
  await using provider = await Provider.start("nomad", settingsFor("nomad", server));
  await using client = await joinClient(server, "renamed");
  const inputs = { name: client.name };
  const before = await provider.create("Node", inputs);
  await provider.configure();
  const after = await provider.create("Node", inputs);
  await before.destroy();
  await provider.configure();
  await after.up(inputs, { replace: true });
  expect(await client.stored()).toMatchObject({ SchedulingEligibility: "eligible", LastDrain: null });
});

test.concurrent("a Node given by name follows a machine that was replaced, and its delete spares the successor", async () => {
  await using provider = await Provider.start("nomad", settingsFor("nomad", server));
  await using first = await joinClient(server, "phoenix");
  const node = await provider.create("Node", { name: "phoenix" });
  const before = node.saved;
  await first.crash();
  await using second = await joinClient(server, "phoenix");

  await provider.configure();
  expect(await node.up({ name: "phoenix" })).toMatchObject({ op: "replace", deleteFirst: false });
  expect([node.id, node.logged("warning")]).toEqual([second.id, ""]);
  expect(await second.stored()).toMatchObject({ SchedulingEligibility: "eligible", LastDrain: null });

  await provider.configure();
  await node.delete(before);
  expect(node.logged("warning")).toContain(`is left as it is: node "phoenix" (${second.id.slice(0, 8)})`);
  expect((await second.stored()).LastDrain).toBeNull();

  await provider.configure();
  node.saved = before;
  await node.up({ name: "phoenix", drain: true });
  expect(await second.stored()).toMatchObject({
    SchedulingEligibility: "ineligible",
    LastDrain: { Status: "complete" },
  });
});

test.concurrent("a client that joins as ineligible is waited for, unless the program sets eligible", async () => {
  await using client = await joinClient(server, "reluctant");
  await using proxy = await startProxy(server);
  await using provider = await Provider.start("nomad", settingsFor("nomad", proxy));
  // Only Nomad 2.0.3 has default_ineligible, so the proxy answers as it would.
  const body = JSON.stringify({ ...(await client.stored()), SchedulingEligibility: "ineligible" });
  proxy.fault = ({ method, url }) =>
    method === "GET" && url.split("?")[0] === `/v1/node/${client.id}` ? { status: 200, body } : undefined;
  await provider.create("Node", { name: client.name, eligible: true });
  expect(proxy.requests.map(({ url }) => url)).toContainEqual(expect.stringContaining("/eligibility"));

  const node = provider.resource("Node");
  const created = node.up({ name: client.name });
  await eventually(() => expect(node.logged("status")).toContain("has joined as ineligible"));
  expect(node.saved).toBeUndefined();
  proxy.fault = undefined;
  await created;
  expect(node.outputs.eligible).toBe(true);
});

test.concurrent("a node that is down stays in the state, and blocks no delete", async () => {
  await using provider = await Provider.start("nomad", settingsFor("nomad", impatient));
  await using client = await joinClient(impatient, "mortal");
  const inputs = { name: client.name, meta: { rack: "r1" } };
  const node = await provider.create("Node", inputs);
  await eventually(async () => expect((await client.stored()).Meta.rack).toBe("r1"));
  await client.crash();
  await eventually(async () => expect((await client.stored()).Status).toBe("down"));
  expect([await node.refresh(), node.outputs.status]).toEqual([[], "down"]);
  await expect(node.up({ ...inputs, meta: { rack: "r2" } })).rejects.toThrow("is down, and only its client can change");
  await node.up(inputs);
  const kept = node.saved;
  await node.up({ ...inputs, purgeOnDelete: true });
  const purging = node.saved;

  await using reinstalled = await joinClient(impatient, "mortal");
  expect(await node.refresh()).toBe("gone");
  await node.up({ name: client.name });
  expect(node.id).toBe(reinstalled.id);

  await provider.configure();
  await node.delete(kept);
  expect((await client.stored()).SchedulingEligibility).toBe("ineligible");
  await node.delete(purging);
  expect(await client.stored()).toBeUndefined();
  await node.delete(purging);
  expect((await reinstalled.stored()).SchedulingEligibility).toBe("eligible");
});

import { expect, test } from "vitest";
import { useConsul } from "../../support/agents.ts";
import { inClear, Provider, secret, settingsFor, useProvider } from "../../support/driver.ts";
import { eventually } from "../../support/eventually.ts";
import { fetchStored } from "../../support/lifecycle.ts";
import { startProxy } from "../../support/proxy.ts";

const agent = await useConsul({ config: { node_name: "harbour" } });
const provider = await useProvider("consul", agent);

const address = "192.0.2.10";
const byHand = (Node: string, rest: object = {}) =>
  agent.api("PUT", "/v1/catalog/register", { Node, Address: address, ...rest });
const nodeAt = (name: string) => fetchStored(agent, `/v1/catalog/node/${name}`);
const checksAt = (name: string) => fetchStored(agent, `/v1/health/node/${name}`);
const timing = { interval: "60s", timeout: "1500ms" };
const c1 = { checkId: "c1", name: "port", tcp: `${address}:7000`, ...timing };
const c2 = { checkId: "c2", name: "page", http: `https://${address}/`, tlsServerName: "ledger.internal", ...timing };

test("a check keeps its live status and output through an update, and a removed check goes", async () => {
  await byHand("barge");
  const inputs = { name: "ledger", node: "barge", port: 7000, checks: [c1, c2] };
  const service = await provider.create("Service", inputs);
  const [, stored] = await checksAt("barge");
  expect(stored.Definition.TLSServerName).toBe("ledger.internal");
  await byHand("barge", { Check: { ...stored, Status: "passing", Output: "200 OK" } });

  expect((await service.up({ ...inputs, port: 7001, checks: [c2, c1] })).changes).toEqual({ port: "update" });
  expect(await service.refresh()).toEqual([]);
  await service.up({ ...inputs, checks: [c2] });
  expect(await checksAt("barge")).toMatchObject([{ CheckID: "c2", Status: "passing", Output: "200 OK" }]);
  await service.up({ ...inputs, checks: [{ ...c2, status: "warning" }] });
  expect(await checksAt("barge")).toMatchObject([{ Status: "warning" }]);
});

test("a setting that is taken out of a check is taken out in Consul", async () => {
  await byHand("skiff");
  const inputs = { name: "ledger", node: "skiff" };
  const full = { ...c2, body: "{}", tlsSkipVerify: true, headers: [{ name: "a", values: ["1"] }] };
  const service = await provider.create("Service", { ...inputs, checks: [full] });
  await service.up({ ...inputs, checks: [{ ...c1, checkId: "c2", deregisterCriticalServiceAfter: "0s" }] });
  const [{ Definition }] = await checksAt("skiff");
  expect(Definition).toEqual({ TCP: c1.tcp, Method: "GET", Interval: "1m0s", Timeout: "1.5s" });
  expect(await service.refresh()).toEqual([]);
});

test("a node's new address keeps its services, its ID and its tagged addresses", async () => {
  const extras = { ID: "8f246b77-f3e1-ff88-5b48-8ec93abf3e05", TaggedAddresses: { wan: "198.51.100.1" } };
  const node = await provider.create("Node", { name: "ferry", address });
  await provider.create("Service", { name: "ledger", node: "ferry" });
  await byHand("ferry", { ...extras, Service: { Service: "theirs" } });
  expect((await node.up({ name: "ferry", address: "192.0.2.11" })).op).toBe("update");
  const stored = await nodeAt("ferry");
  expect(stored.Node).toMatchObject({ ...extras, Address: "192.0.2.11" });
  expect(Object.keys(stored.Services)).toEqual(["ledger", "theirs"]);
  expect(node.id).toBe(`ferry-${address}`);
  expect(node.logged("warning")).toContain("old address: ledger.");
});

test("a service on an agent's node is warned of", async () => {
  expect((await provider.create("Service", { name: "ledger", node: "harbour" })).logged("warning")).toContain(
    "runs an agent",
  );
});

test("a check is taken neither from another service of the program, nor from the node", async () => {
  await byHand("punt", { Check: { CheckID: "ping", Name: "ping" } });
  await provider.create("Service", { name: "first", node: "punt", checks: [c1] });
  const second = (checkId: string) =>
    provider.create("Service", { name: "second", node: "punt", checks: [{ ...c1, checkId }] });
  await expect(second("C1")).rejects.toThrow('another service of this stack on node "punt" has a check "C1" too');
  await expect(second("ping")).rejects.toThrow('node "punt" itself has a check "ping"');
  expect(await checksAt("punt")).toMatchObject([{ ServiceID: "first" }, { ServiceID: "" }]);
});

test("a check passes to another service only with adopt", async () => {
  await byHand("dory");
  const first = await provider.create("Service", { name: "first", node: "dory", checks: [c1] });
  await provider.configure();
  const inputs = { name: "second", node: "dory", checks: [c1] };
  await expect(provider.create("Service", inputs, "second")).rejects.toThrow('the check "c1" in service "first"');
  await provider.create("Service", { ...inputs, adopt: true }, "second");
  await first.destroy();
  expect(await checksAt("dory")).toMatchObject([{ CheckID: "c1", ServiceID: "second" }]);
});

test.each([
  ["Node", { name: "kept", address }],
  ["Service", { name: "kept", node: "kept" }],
  ["CatalogEntry", { node: "kept", address, services: [{ name: "kept" }] }],
])("a %s that is renamed or replaced by force stays", async (type, given) => {
  const inputs = { ...given, adopt: true };
  await byHand("kept", { Service: { Service: "kept" } });
  const old = await provider.create(type, inputs);
  await provider.configure();
  const renamed = await provider.create(type, inputs);
  await old.destroy();
  await provider.configure();
  await renamed.up(inputs, { replace: true });
  expect((await nodeAt("kept")).Services).toHaveProperty("kept");
});

test("a CatalogEntry that gives way to a Node and a Service loses only its other services", async () => {
  const entry = await provider.create("CatalogEntry", {
    node: "yawl",
    address,
    services: [{ name: "b" }, { name: "a" }],
  });
  expect(entry.id).toBe(`yawl-${address}-[a,b]`);
  await provider.configure();
  await provider.create("Node", { name: "yawl", address, adopt: true });
  await provider.create("Service", { name: "a", node: "yawl", adopt: true });
  await entry.destroy();
  expect(Object.keys((await nodeAt("yawl")).Services)).toEqual(["a"]);
});

test("instances of one service on two nodes are imported apart, and keep what has no field", async () => {
  const TaggedAddresses = { wan: { Address: "198.51.100.1", Port: 80 } };
  const Check = { CheckID: "c", Name: "c", ServiceID: "till", Definition: { UDP: "192.0.2.1:53", Interval: "10s" } };
  await byHand("east", { Service: { Service: "till", Port: 1, TaggedAddresses }, Check });
  await byHand("west/2", { Service: { Service: "till", Port: 2 } });
  const ids = (await provider.list("Service", { prefix: "till" })).map(({ id }) => id);
  expect(ids).toEqual(["east/till", "west%2F2/till"]);

  const [east, west] = await Promise.all(ids.map((id) => provider.import("Service", id)));
  expect([east.id, west.id]).toEqual(["till", "till"]);
  expect(west.inputs).toEqual({ name: "till", node: "west/2", port: 2, datacenter: "dc1" });
  expect((await east.preview(east.inputs)).op).toBe("same");
  await east.up({ ...east.inputs, port: 3 });
  await west.destroy();
  expect((await nodeAt("east")).Services.till).toMatchObject({ Port: 3, Address: "", TaggedAddresses });
  expect((await checksAt("east"))[0].Definition).toEqual({ ...Check.Definition, Method: "GET" });
  await expect(provider.import("Service", "absent")).rejects.toThrow("<node name>/<service ID>");
});

test("a lagging server's empty answer does not make a node or a service look deleted", async () => {
  const node = await provider.create("Node", { name: "slow", address });
  const service = await provider.create("Service", { name: "slow", node: "slow" });
  await using proxy = await startProxy(agent);
  proxy.fault = ({ url }) => (url.startsWith("/v1/catalog/node/") ? { status: 200, body: "null" } : undefined);
  await using lagging = await Provider.start("consul", settingsFor("consul", proxy));
  node.provider = service.provider = lagging;
  expect([await node.refresh(), await service.refresh()]).toEqual([[], []]);
});

test("listing leaves out what agents and Nomad registered", async () => {
  await agent.api("PUT", "/v1/agent/service/register", { Name: "by-agent" });
  await byHand("raft", { Service: { Service: "by-nomad", ID: "_nomad-task-1" } });
  await byHand("raft", { Service: { Service: "by-hand" } });
  await eventually(async () => expect((await nodeAt("harbour")).Services).toHaveProperty("by-agent"));
  const ids = async (type: string) => (await provider.list(type)).map(({ id }) => id);
  expect(await ids("Node")).toContain("raft");
  expect(await ids("Node")).not.toContain("harbour");
  expect((await ids("Service")).filter((id) => /^(harbour|raft)\//.test(id))).toEqual(["raft/by-hand"]);
  expect([await ids("CatalogEntry"), await ids("AgentService")]).toEqual([[], []]);
});

test.each([
  [{ node: "nowhere" }, 'node "nowhere" is not in the catalog'],
  [{ checks: [{ ...c1, http: "http://a" }] }, "checks[0] can have only one of"],
  [{ checks: [c1, c1] }, "same checkId twice"],
  [{ checks: [{ ...c1, checkId: "" }] }, "checkId cannot be empty"],
  [{ weights: { pasing: 2 } }, "only passing and warning"],
  [{ weights: { passing: 0 } }, "passing weight of at least 1"],
  [{ port: 70000 }, "port must be between"],
])("a Service with %j is refused", async (inputs, message) => {
  await expect(provider.create("Service", { name: "bad", node: "harbour", ...inputs })).rejects.toThrow(message);
});

test.each([
  ["Node", { name: "pasted\n", address }],
  ["KeyPrefix", { pathPrefix: "pasted\t/" }],
])("Consul's wordless refusal of an unprintable %s is explained", async (type, inputs) => {
  await expect(provider.create(type, inputs)).rejects.toThrow("only printable characters");
});

test("an update of an imported AgentService keeps what it has no input for", async () => {
  const kept = {
    Kind: "connect-proxy",
    Proxy: { DestinationServiceName: "crane" },
    Meta: { team: "dock" },
    Weights: { Passing: 5, Warning: 2 },
    EnableTagOverride: true,
  };
  const TaggedAddresses = { wan: { Address: "192.0.2.99", Port: 1 } };
  const Check = { TTL: "1h" };
  const service = { Name: "hoist", Address: address, Port: 80, TaggedAddresses, Check, ...kept };
  await agent.api("PUT", "/v1/agent/service/register", service);

  const imported = await provider.import("AgentService", "hoist");
  await imported.up({ ...imported.inputs, port: 81 });
  expect(await agent.api("GET", "/v1/agent/service/hoist")).toMatchObject({
    ...kept,
    Port: 81,
    TaggedAddresses: { ...TaggedAddresses, lan_ipv4: { Address: address, Port: 81 } },
  });
  expect(await agent.api("GET", "/v1/agent/checks")).toHaveProperty(["service:hoist"]);
});

test("what takes the place of a secret item of a set is secret too", async () => {
  await byHand("tug");
  const header = (name: string, value: unknown) => ({ name, values: [value] });
  const headers = [header("X-Key", secret("first-password")), header("X-Team", "dock")];
  const service = await provider.create("Service", { name: "winch", node: "tug", checks: [{ ...c2, headers }] });

  const [check] = await checksAt("tug");
  check.Definition.Header = { "X-Team": ["dock"], "X-Rotated-Key": ["second-password"] };
  await byHand("tug", { Check: check });
  await service.refresh();
  expect(JSON.stringify(service.outputs)).toContain("second-password");
  expect(inClear(service.saved)).not.toContain("second-password");
});

test.concurrent.for([
  ["Node", { name: "shared-node", address }],
  ["CatalogEntry", { node: "shared-entry", address, services: [{ name: "own" }] }],
])("deleting a %s leaves the node to the services of others", async ([type, inputs], { expect }) => {
  const name = inputs.name ?? inputs.node;
  const resource = await provider.create(type, inputs);
  await byHand(name, { Service: { Service: "theirs" } });
  await resource.destroy();
  expect(Object.keys((await nodeAt(name)).Services)).toEqual(["theirs"]);
  expect(resource.logged("warning")).toContain("does not own: theirs");
});

test("a CatalogEntry finishes an update whose new service was registered but reported as failed", async () => {
  await using proxy = await startProxy(agent);
  await using flaky = await Provider.start("consul", settingsFor("consul", proxy));
  const entry = await flaky.create("CatalogEntry", { node: "coracle", address });
  const inputs = { node: "coracle", address, services: [{ name: "ferry", port: 80 }] };
  proxy.fault = ({ body }) => (body.includes("ferry") ? { status: 400, afterActing: true } : undefined);
  await expect(entry.up(inputs)).rejects.toThrow("400");

  proxy.fault = undefined;
  await flaky.configure();
  await entry.up(inputs);
  await entry.destroy();
  expect(await nodeAt("coracle")).toBeFalsy();
});

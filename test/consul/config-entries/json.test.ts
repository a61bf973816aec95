import { describe, expect, test } from "vitest";
import { oldVersions, useConsul } from "../../support/agents.ts";
import { inClear, secret, useProvider } from "../../support/driver.ts";
import { runLifecycle } from "../../support/lifecycle.ts";
import scenario from "./scenarios/config-entry.ts";
import { entryInputs, putEntry, speakHttp, storedEntry } from "./support.ts";

const [agent, oldAgent] = await Promise.all([useConsul(), useConsul({ version: oldVersions.consul })]);
const [provider, oldProvider] = await Promise.all([useProvider("consul", agent), useProvider("consul", oldAgent)]);
await speakHttp(agent, "till", "till-next");

const sources = ["*", "zebra", "kiosk"].map((Name) => ({ Name, Action: "allow" }));
const route = (PathPrefix: string) => ({
  Match: { HTTP: { PathPrefix, Methods: ["get"] } },
  Destination: { Service: "till-next", RequestTimeout: "90s" },
});

test.each([
  ["added empty blocks", "service-defaults", "a", { Protocol: "http" }],
  [
    "snake case",
    "service-defaults",
    "b",
    { protocol: "HTTP", upstream_config: { defaults: { limits: { max_connections: 64 } } } },
  ],
  ["a BOM and CRLF", "service-defaults", "c", '\uFEFF{\r\n  "Protocol": "http"\r\n}\r\n'],
  [
    "loose types",
    "service-defaults",
    "d",
    { MaxInboundConnections: "5", MeshGateway: [{ Mode: "local" }], Meta: { N: 1 } },
  ],
  [
    "durations as numbers",
    "service-defaults",
    "e",
    { UpstreamConfig: { Defaults: { PassiveHealthCheck: { Interval: "10s" } } } },
  ],
  ["its own location", "service-defaults", "f", { Kind: "service-defaults", Name: "f", Namespace: "", ModifyIndex: 4 }],
  ["a name that needs escaping", "service-defaults", "a/b c?d/é", {}],
  ["sorted sources", "service-intentions", "till", { Sources: sources }],
  ["the default namespace", "service-intentions", "*", { Sources: [{ ...sources[1], Namespace: "default" }] }],
  ["methods and durations", "service-router", "till", { Routes: [route("/a")] }],
  [
    "rounded weights",
    "service-splitter",
    "till",
    { Splits: [{ Weight: 33.333 }, { Weight: 66.667, Service: "till-next" }] },
  ],
  ["an empty subset", "service-resolver", "g", { subsets: { v1: {} }, connect_timeout: "1m" }],
  ["a listener's protocol", "ingress-gateway", "h", { Listeners: [{ Port: 1, Services: [{ Name: "db" }] }] }],
  ["free-form config", "proxy-defaults", "global", { config: { My_Key: 0, nested: [{ a: "" }], one: ["x"] } }],
  ["a mesh", "mesh", "mesh", { transparent_proxy: { mesh_destinations_only: true } }],
  ["an older alias", "exported-services", "default", { Services: [{ Name: "a", Consumers: [{ peer_name: "west" }] }] }],
])("what Consul makes of %s is no change, after a write or an import", async (_, kind, name, body) => {
  const inputs = entryInputs(kind, name, body);
  const entry = await provider.create("ConfigEntry", inputs);
  expect(await entry.refresh()).toEqual([]);
  expect((await entry.preview(inputs)).changes).toEqual({});

  const listed = (await provider.list("ConfigEntry")).filter((each) => each.id.endsWith(`${kind}/${name}`));
  expect(listed).toHaveLength(1);
  expect(await provider.list("ConfigEntry", { kind, prefix: name })).toContainEqual(listed[0]);
  const imported = await provider.import("ConfigEntry", listed[0].id);
  expect(imported.id).toBe(`${kind}-${name}`);
  expect((await imported.preview(inputs)).changes).toEqual({});
  // In the same run, the imported resource would keep the entry.
  await provider.configure();
  await entry.destroy();
});

const limit = (Limits: object) => ({ UpstreamConfig: { Defaults: { Limits } } });

test.each([
  ["ExternalSNI", "service-defaults", { Protocol: "tcp" }, { Protocol: "tcp", ExternalSNI: "x.test" }],
  ["Protocol", "service-defaults", { Protocol: "grpc" }, {}],
  ["Meta.Team, Meta.team", "service-defaults", { Meta: { Team: "a" } }, { Meta: { team: "a" } }],
  [
    "UpstreamConfig.Defaults.Limits.MaxPendingRequests",
    "service-defaults",
    limit({ MaxConnections: 1 }),
    limit({ MaxConnections: 1, MaxPendingRequests: 0 }),
  ],
  [
    "Sources.porter",
    "service-intentions",
    { Sources: sources },
    { Sources: [{ Name: "porter", Action: "deny" }, ...sources] },
  ],
  [
    "Sources.zebra.Action",
    "service-intentions",
    { Sources: [sources[1]] },
    { Sources: [{ Name: "zebra", Action: "deny" }] },
  ],
  ["Subsets.v2", "service-resolver", { Subsets: { v1: {} } }, { Subsets: { v1: {}, v2: {} } }],
  [
    "Routes[0].Match.HTTP.PathPrefix, Routes[1].Match.HTTP.PathPrefix",
    "service-router",
    { Routes: [route("/a"), route("/b")] },
    { Routes: [route("/b"), route("/a")] },
  ],
])("a change of %s is drift, and is named and undone", async (fields, kind, body, changed) => {
  const name = kind === "service-router" ? "till" : "drifting";
  const inputs = entryInputs(kind, name, body);
  const entry = await provider.create("ConfigEntry", inputs);
  const { ModifyIndex, ...written } = await storedEntry(agent, kind, name);
  expect((await entry.preview(entryInputs(kind, name, changed))).changes).toEqual({ configJson: "update" });

  await putEntry(agent, kind, name, changed);
  expect(await entry.refresh()).toEqual(["configJson"]);
  expect(entry.logged("warning")).toBe(`The entry was changed outside Pulumi: ${fields}`);
  await entry.up(inputs);
  expect(await storedEntry(agent, kind, name)).toEqual({ ...written, ModifyIndex: expect.any(Number) });
  await entry.destroy();
});

test("respelling the program's JSON is no change", async () => {
  const entry = await provider.create("ConfigEntry", entryInputs("service-defaults", "i", { ExternalSNI: "x" }));
  const respelled = entryInputs("service-defaults", "i", { external_sni: "x", MeshGateway: {} });
  expect((await entry.preview(respelled)).changes).toEqual({});
});

test("state from the bridged provider is no change, with or without a refresh", async () => {
  const inputs = entryInputs("service-defaults", "j", { protocol: "http" });
  await speakHttp(agent, "j");
  const id = "service-defaults-j";
  const configJson = '{"Expose":{},"MeshGateway":{},"Protocol":"http","TransparentProxy":{}}';
  const entry = provider.resource("ConfigEntry");
  entry.saved = { id, inputs, outputs: { ...inputs, id, configJson, namespace: "", partition: "" } };
  expect((await entry.preview(inputs)).changes).toEqual({});
  expect(await entry.refresh()).toEqual([]);
  expect(entry.inputs).toMatchObject(inputs);
  expect((await provider.import("ConfigEntry", id)).outputs).toMatchObject({ name: "j", configJson });
  expect(await provider.invoke("getConfigEntry", { kind: "service-defaults", name: "j" })).toMatchObject({
    id: "service-defaults/j",
    configJson,
  });
});

test("a secret stays secret in the state and in the report of drift", async () => {
  const inputs = { kind: "service-defaults", name: "k", configJson: secret('{"Meta": {"hush-key": "hush-value"}}') };
  const entry = await provider.create("ConfigEntry", inputs);
  expect(inClear(entry.saved)).not.toContain("hush");
  await putEntry(agent, "service-defaults", "k", { Meta: { "hush-key": "hush-other" } });
  expect(await entry.refresh()).toEqual(["configJson"]);
  expect(inClear(entry.saved) + entry.logged()).not.toContain("hush");
});

test.each([
  ["mesh", "mesh"],
  ["proxy-defaults", "global"],
  ["exported-services", "default"],
])("a %s entry is named %s", async (kind, name) => {
  expect((await provider.resource("ConfigEntry").check({ kind, configJson: "{}" })).name).toBe(name);
});

test.each([
  [
    entryInputs("service-defaults", "l", { Protcol: "http" }),
    /invalid config key "Protcol".*Check the spelling of Protcol/s,
  ],
  [entryInputs("http-route", "l", {}), /http-route entries need Consul 1.15 or newer/],
  [entryInputs("mesh", "edge", {}), /name must be "mesh"/],
  [entryInputs("proxy-defaults", "edge", {}), /name must be "global"/],
  [entryInputs("service-defaults", "l", { Name: "other" }), /configJson has a Name that differs/],
  [entryInputs("service-defaults", "l", 'Protocol = "http"'), /configJson is not valid JSON/],
  [entryInputs("service-defaults", "l", ""), /configJson is empty/],
  [entryInputs("service-defaults", "l", "[]"), /configJson must hold a JSON object/],
  [entryInputs("service-defaults", "../l", {}), /cannot be used in a URL/],
  [entryInputs("", "l", {}), /kind must be a kind/],
])("refuses %j", async (inputs, message) => {
  const before = await provider.list("ConfigEntry");
  await expect(provider.create("ConfigEntry", inputs)).rejects.toThrow(message);
  expect(await provider.list("ConfigEntry")).toEqual(before);
});

test("getConfigEntry names an entry that is missing", async () => {
  const missing = provider.invoke("getConfigEntry", { kind: "service-router", name: "none" });
  await expect(missing).rejects.toThrow('there is no service-router entry named "none"');
});

describe(`on Consul ${oldVersions.consul}`, () => {
  test("ConfigEntry passes its lifecycle", async () => runLifecycle(oldProvider, await scenario(oldAgent, "old")));

  test("a kind that came later has no entries, and says what it needs", async () => {
    expect(await oldProvider.list("ServiceIntention")).toEqual([]);
    await expect(oldProvider.create("ConfigEntryMesh", {})).rejects.toThrow("mesh entries need Consul 1.10 or newer");
  });
});

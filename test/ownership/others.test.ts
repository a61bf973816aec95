/** What is someone else's stays as it is, whether the resource shares it, cannot see it, or never gave it. */
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { buildExecutables } from "../../scripts/build/index.ts";
import { useDirectories } from "../cli/command.ts";
import { linkNames, makePolicy, makeRole, tokenWith } from "../consul/acl/support.ts";
import { joinClient, useServer } from "../nomad/nodes/clients.ts";
import { writer } from "../nomad/support/fixtures.ts";
import { useConsul } from "../support/agents.ts";
import { Provider, settingsFor } from "../support/driver.ts";
import { eventually } from "../support/eventually.ts";
import { fetchStored } from "../support/lifecycle.ts";
import { startProxy } from "../support/proxy.ts";

const [nomad, consul] = await Promise.all([useServer(), useConsul()]);
const agents = { nomad, consul };
const start = (name: "nomad" | "consul", token?: string) =>
  Provider.start(name, settingsFor(name, agents[name], token));
const directory = useDirectories();

test.concurrent("a slow write to a role keeps its lock, so another stack's link is not lost", async () => {
  const { ID: roleId } = await makeRole(consul, "slow");
  for (const name of ["first", "second"]) await makePolicy(consul, name);
  await using proxy = await startProxy(consul);
  await using slow = await Provider.start("consul", settingsFor("consul", proxy));
  await using other = await start("consul");
  proxy.breakNext(/^PUT \/v1\/acl\/role/, { delay: 35_000 });
  const attaching = slow.create("AclRolePolicyAttachment", { roleId, policy: "first" });
  await eventually(() =>
    expect(proxy.requests.map(({ method, url }) => method + url).join()).toContain("PUT/v1/acl/role"),
  );
  await Promise.all([attaching, other.create("AclRolePolicyAttachment", { roleId, policy: "second" })]);
  expect(await linkNames(consul, `/v1/acl/role/${roleId}`)).toEqual(["first", "second"]);
});

test.concurrent("a host volume is in the way on any node, unless this stack has it", async () => {
  await using _first = await joinClient(nomad, "first");
  await using _second = await joinClient(nomad, "second");
  await using provider = await start("nomad");
  const inputs = { name: "data", pluginId: "mkdir", capabilities: [writer] };
  const original = await provider.create("DynamicHostVolume", inputs, "original");
  await provider.configure();
  await expect(provider.create("DynamicHostVolume", inputs, "renamed")).rejects.toThrow(/already has.*aliases/s);
  // Under --continue-on-error the engine goes on to the deletes.
  await expect(original.destroy()).rejects.toThrow("was to take over");
  expect(await nomad.api("GET", "/v1/volumes?type=host")).toHaveLength(1);

  await provider.configure();
  await original.up(inputs);
  const sibling = await provider.create("DynamicHostVolume", inputs, "sibling");
  expect(sibling.outputs.nodeId).not.toBe(original.outputs.nodeId);
  const forced = original.up({ ...inputs, parameters: { mode: "0700" } }, { replaceOnChanges: true });
  await expect(forced).rejects.toThrow("deleteBeforeReplace");
});

describe.concurrent("a key that Keys finds as wanted", () => {
  const entry = (path: string, value: string, more = {}) => ({ keys: [{ path, value, ...more }] });
  const valueAt = async (path: string) => atob((await fetchStored(consul, `/v1/kv/${path}`))?.[0].Value ?? "");

  test.for([
    ["edited", "b", {}],
    ["doomed", "a", { delete: true }],
  ] as const)("stays its maker's until adopt is set: %s", async ([path, value, more]) => {
    await consul.api("PUT", `/v1/kv/${path}`, "a");
    await using provider = await start("consul");
    const keys = await provider.create("Keys", entry(path, "a"));
    await keys.refresh();
    await keys.up({
      keys: [
        { path, value: "a" },
        { path: `${path}-own`, value: "1" },
      ],
    });
    await provider.configure();
    await expect(keys.up(entry(path, value, more))).rejects.toThrow("adopt");
    expect(await valueAt(path)).toBe("a");

    await keys.up({ ...entry(path, value, more), adopt: true });
    await keys.up(entry(path, "c", { delete: true }));
    await keys.destroy();
    expect(await valueAt(path)).toBe("");
  });
});

test.concurrent.for(["Node", "CatalogEntry"])(
  "a %s leaves a node whose services the token cannot read",
  async (type) => {
    const Node = `hidden-${type}`;
    const rules = 'node_prefix "" { policy = "write" }';
    await using provider = await start("consul", (await tokenWith(consul, Node, rules)).SecretID);
    const resource = await provider.create(type, { [type === "Node" ? "name" : "node"]: Node, address: "192.0.2.1" });
    await consul.api("PUT", "/v1/catalog/register", { Node, SkipNodeUpdate: true, Service: { Service: "theirs" } });
    await resource.destroy();
    expect(Object.keys((await fetchStored(consul, `/v1/catalog/node/${Node}`)).Services)).toEqual(["theirs"]);
    expect(resource.logged("warning")).toContain("may not read");
  },
);

const entryAt = (name: string) => ({ read: `/v1/config/service-defaults/${name}`, write: "/v1/config" });

test.concurrent.for([
  {
    name: "nomad",
    type: "Namespace",
    inputs: (text: string) => ({ name: "by-hand", description: text, meta: { own: "1" } }),
    urls: { read: "/v1/namespace/by-hand", write: "/v1/namespace/by-hand" },
    added: { Capabilities: { DisabledTaskDrivers: ["raw_exec"] }, Meta: { own: "1", theirs: "2" } },
  },
  {
    name: "consul",
    type: "ConfigEntryServiceDefaults",
    inputs: (text: string) => ({ name: "typed", protocol: "http", exposes: [{}], meta: { text } }),
    urls: entryAt("typed"),
    added: { ExternalSNI: "example.com", MeshGateway: { Mode: "local" } },
  },
  {
    name: "consul",
    type: "ConfigEntry",
    inputs: (text: string) => ({ kind: "service-defaults", name: "json", configJson: `{"meta": {"text": "${text}"}}` }),
    urls: entryAt("json"),
    added: { ExternalSNI: "example.com", MeshGateway: { Mode: "local" } },
  },
] as const)(
  "what the program never gave a $type stays, until a refresh has shown it",
  async ({ name, type, inputs, urls, added }) => {
    const stored = () => fetchStored(agents[name], urls.read);
    await using provider = await start(name);
    const resource = await provider.create(type, inputs("first"));
    await agents[name].api("PUT", urls.write, { ...(await stored()), ...added });
    expect((await resource.up(inputs("second"))).op).toBe("update");
    expect((await resource.up(inputs("second"))).op).toBe("same");
    expect(await stored()).toMatchObject(added);
    expect(JSON.stringify(await stored())).toContain("second");

    expect(await resource.refresh()).not.toEqual([]);
    await resource.up(inputs("second"));
    expect(JSON.stringify(await stored())).not.toMatch(/raw_exec|theirs|example\.com|local/);
  },
);

test.concurrent("an update that changes an input that replaces is refused", async () => {
  await using provider = await start("nomad");
  const resource = await provider.create("Variable", { path: "fixed", items: { a: "1" } });
  await expect(resource.update({ path: "moved", items: { a: "2" } })).rejects.toThrow("cannot change path");
  expect((await fetchStored(nomad, "/v1/var/fixed")).Items).toEqual({ a: "1" });
  expect(await fetchStored(nomad, "/v1/var/moved")).toBeUndefined();
});

test.concurrent("a run with one provider writes nothing to the temporary folder, and needs none", async () => {
  const [bin, folder] = [process.env.STEPPE_BIN ?? (await buildExecutables()), directory({ file: "" })];
  for (const TMPDIR of [folder, join(folder, "file")]) {
    await using provider = await Provider.start("nomad", settingsFor("nomad", nomad), { bin, env: { TMPDIR } });
    await (await provider.create("Variable", { path: "roomless", items: { a: "1" } })).destroy();
    const claims = join(folder, `steppe-claims-${process.getuid()}`);
    expect(readdirSync(claims).map((name) => statSync(join(claims, name)).size)).toEqual(TMPDIR === folder ? [0] : []);
  }
});

test.concurrent.for([
  { name: "consul", type: "AclPolicy", url: "/v1/acl/policy", inputs: (name: string) => ({ name, rules: "" }) },
  { name: "nomad", type: "Variable", url: "/v1/var/", inputs: (path: string) => ({ path, items: { a: "1" } }) },
] as const)(
  "a $type is created without a read, and a lost reply never takes an equal one for it",
  async ({ name, type, url, inputs }) => {
    await using other = await start(name);
    await other.create(type, inputs("equal"));
    await using proxy = await startProxy(agents[name]);
    await using provider = await Provider.start(name, settingsFor(name, proxy));
    await provider.create(type, inputs("unread-first"));
    proxy.requests.length = 0;
    await provider.create(type, inputs("unread-second"));
    expect(proxy.requests.map(({ method }) => method)).toEqual(["PUT"]);

    proxy.breakNext(new RegExp(`^PUT ${url}`), "cut");
    await expect(provider.create(type, inputs("equal"))).rejects.toThrow("already has");
    proxy.breakNext(new RegExp(`^PUT ${url}`), "cut");
    expect(await (await provider.create(type, inputs("unread-third"))).refresh()).toEqual([]);
  },
);

import { describe, expect, test } from "vitest";
import { useNomad } from "../../support/agents.ts";
import { inClear, Provider, Secret, settingsFor, useProvider } from "../../support/driver.ts";
import { fetchStored } from "../../support/lifecycle.ts";
import { startProxy } from "../../support/proxy.ts";

const agent = await useNomad({ client: false });
const provider = await useProvider("nomad", agent);

const itemsAt = async (path: string) => (await fetchStored(agent, `/v1/var/${path}`))?.Items;

describe("a Variable", () => {
  test("in a namespace is imported with no diff, and getVariable gives its items as a secret", async () => {
    const [place, items] = [
      { path: "shop/db", namespace: "dock" },
      { user: "ann", pw: "l1\nl2" },
    ];
    await agent.api("PUT", "/v1/namespace/dock", { Name: "dock" });
    await agent.api("PUT", "/v1/var/shop/db?namespace=dock", { Items: items });
    const imported = await provider.import("Variable", "shop/db@dock");
    expect(imported.saved).toMatchObject({ id: "shop/db@dock", inputs: { ...place, items: new Secret(items) } });
    expect((await imported.preview({ ...place, items })).op).toBe("same");
    expect(await provider.invokeMarked("getVariable", place)).toMatchObject({ items: new Secret(items) });
    await expect(provider.invoke("getVariable", { path: "shop/db" })).rejects.toThrow('in namespace "default"');
    expect((await provider.import("Variable", "shop/db")).id).toBe("shop/db@dock");
  });

  test("sends itemsWo only when its version changes, and never reads it into the state", async () => {
    const inputs = (pw: string, itemsWoVersion: number) => ({
      path: "wo",
      itemsWo: JSON.stringify({ pw }),
      itemsWoVersion,
    });
    const variable = await provider.create("Variable", inputs("first-pw", 1));
    expect((await variable.up(inputs("second-pw", 1))).op).toBe("same");
    expect(await itemsAt("wo")).toEqual({ pw: "first-pw" });
    await variable.up(inputs("second-pw", 2));
    expect(await itemsAt("wo")).toEqual({ pw: "second-pw" });
    expect(await variable.refresh()).toEqual([]);
    expect(JSON.stringify(variable.outputs) + inClear(variable.saved)).not.toContain("-pw");

    await variable.up({ path: "wo", items: { pw: "third-pw" } });
    expect(await itemsAt("wo")).toEqual({ pw: "third-pw" });
    await variable.up(inputs("fourth-pw", 1));
    expect(await itemsAt("wo")).toEqual({ pw: "fourth-pw" });
    expect(JSON.stringify(variable.outputs)).not.toContain("-pw");
  });

  test.each([
    [{ items: {} }, "exactly one of items and itemsWo"],
    [{ items: { a: "b" }, itemsWo: '{"a":"b"}', itemsWoVersion: 1 }, "exactly one of items and itemsWo"],
    [{ itemsWo: '{"a":"b"}' }, "need each other"],
    [{ itemsWo: "{}", itemsWoVersion: 1 }, "at least one item"],
    [{ itemsWo: '{"a":1}', itemsWoVersion: 1 }, "only strings"],
    [{ itemsWo: "{a", itemsWoVersion: 1 }, "not valid JSON"],
    [{ items: { a: "b" }, path: "nomad/other" }, "can only be under nomad/"],
  ])("refuses %j", async (inputs, message) => {
    await expect(provider.resource("Variable").check({ path: "bad", ...inputs })).rejects.toThrow(message);
  });
});

describe("a VariableItem", () => {
  test("loses nothing when two stacks write at once, and the last one removes the variable", async () => {
    await using other = await Provider.start("nomad", settingsFor("nomad", agent));
    const keys = ["constructor", ...Array.from({ length: 19 }, (_, index) => `k${index}`)];
    const items = await Promise.all(
      keys.map((key, index) =>
        (index % 2 ? provider : other).create("VariableItem", { path: "both", key, value: key }),
      ),
    );
    expect(await itemsAt("both")).toEqual(Object.fromEntries(keys.map((key) => [key, key])));
    await Promise.all(items.slice(1).map((item) => item.destroy()));
    expect(await itemsAt("both")).toEqual({ constructor: "constructor" });
    await items[0]?.destroy();
    expect(await itemsAt("both")).toBeUndefined();
  });

  test("keeps what another writer adds between its read and its write, and never shows it", async () => {
    let intrusions = 0;
    await using proxy = await startProxy(agent);
    proxy.fault = async ({ method }) => {
      if (method === "GET" || intrusions++ % 2 === 1) return;
      const Items = { ...(await itemsAt("raced")), [`theirs${intrusions}`]: "their-secret" };
      await agent.api("PUT", "/v1/var/raced", { Items });
    };
    await using viaProxy = await Provider.start("nomad", settingsFor("nomad", proxy));
    const item = await viaProxy.create("VariableItem", { path: "raced", key: "ours", value: "v" });
    expect(await itemsAt("raced")).toEqual({ ours: "v", theirs1: "their-secret" });
    expect(JSON.stringify(item.saved)).not.toContain("their-secret");
    await item.destroy();
    expect(await itemsAt("raced")).toEqual({ theirs1: "their-secret", theirs3: "their-secret" });
    expect(JSON.stringify(viaProxy.logs)).not.toContain("their-secret");
  });

  test("survives a lost reply", async () => {
    await using proxy = await startProxy(agent);
    proxy.breakNext(/^PUT /, "cut");
    await using viaProxy = await Provider.start("nomad", settingsFor("nomad", proxy));
    await viaProxy.create("VariableItem", { path: "lost", key: "a", value: "1" });
    expect(await itemsAt("lost")).toEqual({ a: "1" });
  });

  test("and a Variable fail on a held lock, without showing its items", async () => {
    await agent.api("PUT", "/v1/var/locked?lock-acquire", { Items: { pw: "their-secret" }, Lock: { TTL: "5m" } });
    const lock = expect.objectContaining({ message: expect.stringMatching(/^(?!.*their-secret).*lock[^e]/s) });
    await expect(provider.create("VariableItem", { path: "locked", key: "a", value: "1" })).rejects.toEqual(lock);
    await expect(provider.create("Variable", { path: "locked", items: { a: "1" }, adopt: true })).rejects.toEqual(lock);
    expect(await itemsAt("locked")).toEqual({ pw: "their-secret" });
    expect(await provider.list("Variable", { prefix: "locked" })).toEqual([]);
  });

  test("takes a key over from a Variable in one run, and gives it back in another", async () => {
    const whole = await provider.create("Variable", { path: "moved", items: { a: "1", b: "2" } });
    await provider.configure();
    const item = await provider.create("VariableItem", { path: "moved", key: "a", value: "1", adopt: true });
    await whole.destroy();
    expect(await itemsAt("moved")).toEqual({ a: "1" });

    await provider.configure();
    await whole.up({ path: "moved", items: { a: "1", c: "3" }, adopt: true });
    await item.destroy();
    expect(await itemsAt("moved")).toEqual({ a: "1", c: "3" });
  });
});

test("lists follow every page", async () => {
  const names = Array.from({ length: 520 }, (_, index) => `page-${index}`).sort();
  for (let start = 0; start < names.length; start += 10) {
    const writes = names
      .slice(start, start + 10)
      .flatMap((name) => [
        agent.api("PUT", `/v1/var/${name}`, { Items: { a: "b" } }),
        agent.api("PUT", `/v1/node/pool/${name}`, { Name: name }),
      ]);
    await Promise.all(writes);
  }
  expect((await provider.list("Variable", { prefix: "page-" })).map(({ name }) => name).sort()).toEqual(names);
  expect((await provider.invoke("getNodePools", { prefix: "page-" })).nodePools).toMatchObject(
    names.map((name) => ({ name })),
  );
});

test("a Variable leaves alone the items that others have added, and refuses to overwrite one", async () => {
  const variable = await provider.create("Variable", { path: "joint", items: { own: "1" } });
  await provider.create("VariableItem", { path: "joint", key: "theirs", value: "2" });
  await provider.configure();
  await variable.up({ path: "joint", items: { renamed: "1" } });
  await expect(variable.up({ path: "joint", items: { theirs: "1" } })).rejects.toThrow("already has an item");
  await provider.configure();
  await variable.destroy();
  expect(await itemsAt("joint")).toEqual({ theirs: "2" });
});

test("itemsWo removes only the items that it wrote", async () => {
  const inputs = (items: object, itemsWoVersion: number) => ({
    path: "wo-joint",
    itemsWo: JSON.stringify(items),
    itemsWoVersion,
  });
  const variable = await provider.create("Variable", inputs({ first: "1" }, 1));
  await agent.api("PUT", "/v1/var/wo-joint", { Items: { first: "1", theirs: "2" } });
  await variable.refresh();
  await variable.up(inputs({ second: "3" }, 2));
  expect(await itemsAt("wo-joint")).toEqual({ second: "3", theirs: "2" });
  await variable.destroy();
  expect(await itemsAt("wo-joint")).toEqual({ theirs: "2" });
});

async function startBlindProvider() {
  const Rules = 'namespace "default" { variables { path "blind/*" { capabilities = ["write", "destroy"] } } }';
  await agent.api("PUT", "/v1/acl/policy/blind", { Name: "blind", Rules });
  const { SecretID } = await agent.api("PUT", "/v1/acl/token", { Type: "client", Policies: ["blind"] });
  return Provider.start("nomad", settingsFor("nomad", agent, SecretID));
}

test("a token that may write a variable but not read it never removes what others have written", async () => {
  await using blind = await startBlindProvider();
  const inputs = { path: "blind/joint", items: { a: "2" } };
  const variable = await blind.create("Variable", { ...inputs, items: { a: "1" } });
  await agent.api("PUT", "/v1/var/blind/joint", { Items: { a: "1", theirs: "2" } });
  await expect(variable.up(inputs)).rejects.toThrow("a later write");
  await expect(variable.destroy()).rejects.toThrow("a later write");
  expect(await itemsAt("blind/joint")).toEqual({ a: "1", theirs: "2" });

  await variable.up({ ...inputs, adopt: true });
  expect(await itemsAt("blind/joint")).toEqual({ a: "2" });
  await agent.api("DELETE", "/v1/var/blind/joint");
  await variable.destroy();
});

test("a token that may write a variable but not read it is still refused one that exists", async () => {
  await using blind = await startBlindProvider();
  const variable = await blind.create("Variable", { path: "blind/a", items: { a: "1" } });
  await variable.up({ path: "blind/a", items: { a: "2" } });
  await expect(blind.create("Variable", { path: "blind/a", items: { a: "3" } })).rejects.toThrow("already has");
  expect(await itemsAt("blind/a")).toEqual({ a: "2" });
  await blind.configure();
  await variable.destroy();
  expect(await itemsAt("blind/a")).toBeUndefined();
});

test.each([
  ["Variable", (text: string) => ({ items: { k: text } })],
  ["VariableItem", (value: string) => ({ key: "k", value })],
])("a %s needs its namespace, and fits in 64 KiB", async (type, contents) => {
  const path = `limits/${type}`;
  await expect(provider.create(type, { path, namespace: "nowhere", ...contents("1") })).rejects.toThrow(
    'no namespace "nowhere"',
  );
  const largest = `${"é".repeat(32_767)}x`;
  await expect(provider.resource(type).preview({ path, ...contents(`${largest}x`) })).rejects.toThrow("64 KiB");
  await provider.create(type, { path, ...contents(largest) });
  expect((await agent.fetch("PUT", `/v1/var/${path}`, { Items: { k: `${largest}x` } })).ok, "Nomad's own limit").toBe(
    false,
  );
});

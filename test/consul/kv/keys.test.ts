import { expect, test } from "vitest";
import { useConsul } from "../../support/agents.ts";
import { inClear, secret, useProvider } from "../../support/driver.ts";
import { storedUnder, valuesUnder } from "./store.ts";

const agent = await useConsul();
const provider = await useProvider("consul", agent);

test("an empty key and flags are restored, and a key without delete stays and is reported", async () => {
  const inputs = {
    keys: [
      { path: "orchard/empty", value: "", delete: true },
      { path: "orchard/f", value: "x", flags: 7 },
    ],
  };
  const keys = await provider.create("Keys", inputs);
  await agent.api("DELETE", "/v1/kv/orchard/empty");
  await agent.api("PUT", "/v1/kv/orchard/f", "x");
  expect(await keys.refresh()).toEqual(["keys[0]", "keys[1].flags"]);
  await keys.preview(inputs);
  expect(keys.logged("info")).toContain('Writes "orchard/empty", "orchard/f".');
  await keys.up(inputs);
  expect(await storedUnder(agent, "orchard/")).toEqual({ empty: { value: "", flags: 0 }, f: { value: "x", flags: 7 } });

  await keys.destroy();
  expect(await valuesUnder(agent, "orchard/")).toEqual({ f: "x" });
  expect(keys.logged("info")).toContain('delete is not set: "orchard/f"');
});

test("named entries are read into var, which keeps a secret", async () => {
  await agent.api("PUT", "/v1/kv/named/theirs?flags=3", "read only");
  const keys = await provider.create("Keys", {
    keys: [
      { path: "named/theirs", name: "theirs" },
      { path: "named/absent", name: "absent", default: "none" },
      { path: "named/ours", name: "ours", value: secret("open-sesame") },
    ],
  });
  expect(keys.outputs.var).toEqual({ theirs: "read only", absent: "none", ours: "open-sesame" });
  await agent.api("PUT", "/v1/kv/named/theirs", "changed");
  expect(await keys.refresh()).toEqual([]);
  expect(keys.outputs.var).toMatchObject({ theirs: "changed" });
  expect(inClear(keys.saved)).not.toContain("open-sesame");
  expect(await valuesUnder(agent, "named/")).toEqual({ theirs: "changed", ours: "open-sesame" });
});

test("keys are listed only under a named prefix, and imported singly or together", async () => {
  for (const key of ["a", "b?flags=5", "c,d"]) await agent.api("PUT", `/v1/kv/made/${key}`, "v");
  expect([await provider.list("Keys"), await provider.list("KeyPrefix")]).toEqual([[], []]);
  expect(await provider.list("KeyPrefix", { prefix: "nothing/" })).toEqual([]);
  const ids = (await provider.list("Keys", { prefix: "made/" })).map(({ id }) => id);
  expect(ids).toEqual(['["made/c,d"]', "made/a", "made/b"]);

  const together = await provider.import("Keys", "made/a,made/b");
  expect(together.id).toBe("consul");
  expect(together.inputs.keys).toEqual([
    { path: "made/a", value: "v" },
    { path: "made/b", value: "v", flags: 5 },
  ]);
  expect((await together.preview(together.inputs)).op).toBe("same");
  expect((await provider.import("Keys", ids[0])).inputs.keys).toEqual([{ path: "made/c,d", value: "v" }]);
  await expect(provider.import("Keys", "made/a,made/z")).rejects.toThrow('no key "made/z"');
  await expect(provider.import("Keys", "made/a,")).rejects.toThrow("The import ID has the form");
});

test.each([
  ["KeyPrefix", { pathPrefix: "bad/", subkeys: { "a//b": "", "a/../b": "", ok: "" } }, '"bad/a/../b", "bad/a//b"'],
  ["KeyPrefix", { pathPrefix: "/bad/" }, "pathPrefix is not valid"],
  ["Keys", { keys: [{ path: "/bad" }] }, 'cannot start with "/"'],
  ["Keys", { keys: [{ path: "" }] }, "cannot be empty"],
  ["Keys", { keys: [{ path: "bad", flags: -1 }] }, "keys[0].flags must be between"],
  [
    "Keys",
    {
      keys: [
        { path: "bad", value: "1" },
        { path: "bad", value: "2" },
      ],
    },
    "given twice",
  ],
  ["Keys", { keys: [{ path: "bad" }], namespace: "team" }, "Consul Enterprise"],
  ["KeyPrefix", { pathPrefix: "bad/", subkeys: { a: "" }, partition: "team" }, "Consul Enterprise"],
])("%s refuses %j", async (type, inputs, message) => {
  await expect(provider.create(type, inputs)).rejects.toThrow(message);
  expect(await storedUnder(agent, "bad")).toBeUndefined();
});

test("getKeyPrefix reads a whole prefix, with or without a leading slash, or named keys", async () => {
  await provider.create("KeyPrefix", { pathPrefix: "pear/", subkeys: { a: "1", "a b?c#d%e": "2" } });
  expect(await (await agent.fetch("GET", `/v1/kv/pear/${encodeURIComponent("a b?c#d%e")}?raw`)).text()).toBe("2");
  expect(await provider.invoke("getKeyPrefix", { pathPrefix: "/pear/" })).toMatchObject({
    pathPrefix: "/pear/",
    datacenter: "dc1",
    subkeys: { a: "1", "a b?c#d%e": "2" },
  });
  const subkeyCollection = [
    { name: "one", path: "a" },
    { name: "two", path: "z", default: "none" },
  ];
  const named = await provider.invoke("getKeyPrefix", { pathPrefix: "pear/", subkeyCollection });
  expect([named.var, named.subkeys]).toEqual([{ one: "1", two: "none" }, {}]);
  expect((await provider.invoke("getKeyPrefix", { pathPrefix: "nothing/" })).subkeys).toEqual({});
});

test("getKeys gives defaults, and fails on a missing key only when asked to", async () => {
  await agent.api("PUT", "/v1/kv/plum/a", "1");
  await agent.api("PUT", "/v1/kv/plum/empty", "");
  const keys = [
    { name: "a", path: "/plum/a" },
    { name: "empty", path: "plum/empty" },
    { name: "b", path: "plum/b", default: "2" },
  ];
  expect((await provider.invoke("getKeys", { keys, errorOnMissingKeys: true })).var).toEqual({
    a: "1",
    empty: "",
    b: "2",
  });
  const missing = { keys: [{ name: "c", path: "plum/c" }] };
  expect((await provider.invoke("getKeys", missing)).var).toEqual({ c: "" });
  await expect(provider.invoke("getKeys", { ...missing, errorOnMissingKeys: true })).rejects.toThrow('"plum/c"');
});

test("a path that is given twice with different options leaves no lasting diff", async () => {
  const key = { path: "twice/a", value: "1" };
  const keys = await provider.create("Keys", { keys: [{ ...key, delete: true }, key] });
  expect(await keys.refresh()).toEqual([]);
});

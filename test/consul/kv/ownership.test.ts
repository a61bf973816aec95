import { beforeEach, expect, test } from "vitest";
import { useConsul } from "../../support/agents.ts";
import { type Saved, useProvider } from "../../support/driver.ts";
import { storedUnder, valuesUnder } from "./store.ts";

const agent = await useConsul();
const provider = await useProvider("consul", agent);
const newRun = () => provider.configure();

beforeEach(async () => {
  await agent.api("DELETE", "/v1/kv/?recurse");
  await newRun();
});

const pear = { pathPrefix: "pear/", subkeys: { a: "1" } };
const single = { keys: [{ path: "pear/a", value: "1", delete: true }] };
const both = [
  { type: "KeyPrefix", inputs: pear },
  { type: "Keys", inputs: single },
];

test("a prefix can move into itself and back out", async () => {
  const prefix = await provider.create("KeyPrefix", {
    pathPrefix: "pear/",
    subkeys: { a: "1", "v2/a": "0", "v2/b": "0" },
  });
  await newRun();
  expect(await prefix.up({ ...pear, pathPrefix: "pear/v2/" })).toMatchObject({ op: "replace", deleteFirst: false });
  expect(await valuesUnder(agent, "")).toEqual({ "pear/v2/a": "1" });
  await newRun();
  await prefix.up(pear);
  expect(await valuesUnder(agent, "")).toEqual({ "pear/a": "1" });
});

test("a key survives a move between subkeyCollection and subkeys", async () => {
  const listed = { pathPrefix: "pear/", subkeyCollection: [{ path: "a", value: "1", flags: 7 }] };
  const prefix = await provider.create("KeyPrefix", listed);
  await prefix.up(pear);
  expect(await storedUnder(agent, "pear/")).toEqual({ a: { value: "1", flags: 0 } });
  await prefix.up(listed);
  expect(await storedUnder(agent, "pear/")).toEqual({ a: { value: "1", flags: 7 } });
});

test("subkeyCollection wins over subkeys, with no lasting diff", async () => {
  const prefix = await provider.create("KeyPrefix", { ...pear, subkeyCollection: [{ path: "a", value: "2" }] });
  expect(await valuesUnder(agent, "pear/")).toEqual({ a: "2" });
  expect(prefix.logged("warning")).toContain('overrides subkeys for "a"');
  expect(await prefix.refresh()).toEqual([]);
});

test.each(both)(
  "a forced replacement of $type keeps its keys, and a later destroy removes them",
  async ({ type, inputs }) => {
    const resource = await provider.create(type, inputs);
    for (const isDeletedByHand of [false, true]) {
      if (isDeletedByHand) await agent.api("DELETE", "/v1/kv/pear/a");
      await newRun();
      await resource.up(inputs, { replace: true });
      expect(await valuesUnder(agent, "pear/")).toEqual({ a: "1" });
    }
    await resource.destroy();
    expect(await valuesUnder(agent, "")).toEqual({});
  },
);

test.each(both.flatMap((from) => both.map((to) => ({ from, to }))))(
  "a $from.type that becomes a $to.type of another name keeps its keys",
  async ({ from, to }) => {
    const old = await provider.create(from.type, from.inputs);
    await newRun();
    await provider.create(to.type, to.inputs);
    await old.destroy();
    expect(await valuesUnder(agent, "pear/")).toEqual({ a: "1" });
  },
);

test.each(both)("a $type that is deleted a run after its successor was made spares it", async ({ type, inputs }) => {
  const old = await provider.create(type, inputs);
  await newRun();
  const successor = await provider.create(type, inputs);
  await newRun();
  expect((await successor.up(inputs)).op).toBe("same");
  await old.destroy();
  expect(await valuesUnder(agent, "pear/")).toEqual({ a: "1" });
});

test("a key that passes between two Keys in one update survives", async () => {
  const [first, second] = [await provider.create("Keys", single), await provider.create("Keys", { keys: [] })];
  for (let round = 0; round < 6; round++) {
    await newRun();
    const [from, to] = round % 2 ? [second, first] : [first, second];
    await Promise.all([from.up({ keys: [] }), to.up(single)]);
    expect(await valuesUnder(agent, "pear/")).toEqual({ a: "1" });
  }
});

test("overlapping resources are both named, and the outer one spares the inner ones' keys", async () => {
  const outer = await provider.create("KeyPrefix", pear, "outer");
  const inner = await provider.create("KeyPrefix", { pathPrefix: "pear/in/", subkeys: { b: "2" } }, "inner");
  const keys = await provider.create("Keys", { keys: [{ path: "pear/c", value: "3" }] }, "single");
  expect(inner.logged("warning")).toMatch(/KeyPrefix "outer" owns.*KeyPrefix "inner"/);
  expect(keys.logged("warning")).toMatch(/KeyPrefix "outer" owns.*Keys "single"/);
  await outer.refresh();
  await outer.up(pear);
  await outer.destroy();
  expect(await valuesUnder(agent, "pear/")).toEqual({ "in/b": "2", c: "3" });
});

test("a prefix that holds other keys needs import or adopt", async () => {
  await agent.api("PUT", "/v1/kv/pear/a", "theirs");
  await agent.api("PUT", "/v1/kv/pear/stray", "theirs");
  await expect(provider.create("KeyPrefix", pear)).rejects.toThrow(/"pear\/a", "pear\/stray".*pulumi import.*adopt/);

  const prefix = await provider.create("KeyPrefix", { ...pear, adopt: true });
  expect(await valuesUnder(agent, "pear/")).toEqual({ a: "1", stray: "theirs" });
  expect(prefix.logged("warning")).toContain('"pear/stray"');
  expect(await prefix.refresh()).toEqual(["subkeys.stray"]);
  await prefix.up({ ...pear, adopt: true });
  expect(await valuesUnder(agent, "pear/")).toEqual({ a: "1" });
});

test("Keys overwrites with a warning, unless adopt or cas says otherwise", async () => {
  await agent.api("PUT", "/v1/kv/pear/a", "theirs");
  await expect(provider.create("Keys", { ...single, adopt: false })).rejects.toThrow('other contents in "pear/a"');
  await expect(provider.create("Keys", { ...single, cas: true })).rejects.toThrow('other contents in "pear/a"');
  expect((await provider.create("Keys", single)).logged("warning")).toContain("overwritten");
  await agent.api("PUT", "/v1/kv/pear/a", "theirs");
  expect((await provider.create("Keys", { ...single, adopt: true, cas: true })).logged("warning")).toBe("");
  expect(await valuesUnder(agent, "pear/")).toEqual({ a: "1" });
});

test("a delete removes undeclared keys under the prefix, and none beside it", async () => {
  const prefix = await provider.create("KeyPrefix", pear);
  for (const key of ["pear/stray", "pear-two/a"]) await agent.api("PUT", `/v1/kv/${key}`, "x");
  await prefix.delete(prefix.saved as Saved);
  expect(await valuesUnder(agent, "")).toEqual({ "pear-two/a": "x" });
});

test("a prefix without a slash is warned of", async () => {
  const prefix = provider.resource("KeyPrefix");
  await prefix.preview({ pathPrefix: "pear" });
  expect(prefix.logged("warning")).toContain('"pear-two/a"');
});

test("the empty prefix has the ID /, and is imported by it", async () => {
  expect((await provider.create("KeyPrefix", { ...pear, pathPrefix: "" })).id).toBe("/");
  expect((await provider.import("KeyPrefix", "/")).inputs).toMatchObject({ ...pear, pathPrefix: "" });
});

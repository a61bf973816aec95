import { beforeEach, expect, test } from "vitest";
import { useConsul } from "../../support/agents.ts";
import { inClear, Provider, secret, settingsFor, useProvider } from "../../support/driver.ts";
import { startProxy } from "../../support/proxy.ts";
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
      await resource.up({ ...inputs, adopt: true }, { replace: true });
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
    await provider.create(to.type, { ...to.inputs, adopt: true });
    await old.destroy();
    expect(await valuesUnder(agent, "pear/")).toEqual({ a: "1" });
  },
);

test.each(both)("a $type that is deleted a run after its successor was made spares it", async ({ type, inputs }) => {
  const old = await provider.create(type, inputs);
  await newRun();
  const successor = await provider.create(type, { ...inputs, adopt: true });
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

test("a prefix spares the keys of the resources inside it", async () => {
  const outer = await provider.create("KeyPrefix", pear, "outer");
  await provider.create("KeyPrefix", { pathPrefix: "pear/in/", subkeys: { b: "2" } }, "inner");
  await provider.create("Keys", { keys: [{ path: "pear/c", value: "3" }] }, "single");
  await outer.refresh();
  await outer.up(pear);
  await outer.destroy();
  expect(await valuesUnder(agent, "pear/")).toEqual({ "in/b": "2", c: "3" });
});

test("a prefix that holds other keys needs import or adopt", async () => {
  await agent.api("PUT", "/v1/kv/pear/a", "theirs");
  await agent.api("PUT", "/v1/kv/pear/stray", "theirs");
  await expect(provider.create("KeyPrefix", pear)).rejects.toThrow(/"pear\/a", "pear\/stray".*adopt.*pulumi import/s);

  const prefix = await provider.create("KeyPrefix", { ...pear, adopt: true });
  expect(await valuesUnder(agent, "pear/")).toEqual({ a: "1", stray: "theirs" });
  expect(prefix.logged()).toContain('"pear/stray"');
  expect(await prefix.refresh()).toEqual(["subkeys.stray"]);
  await prefix.up({ ...pear, adopt: true });
  expect(await valuesUnder(agent, "pear/")).toEqual({ a: "1" });
});

test("Keys takes a key that exists only with adopt, or if it is as wanted and will never be deleted", async () => {
  await agent.api("PUT", "/v1/kv/pear/a", "1");
  const lasting = (value: string) => ({ keys: [{ path: "pear/a", value }] });
  for (const inputs of [single, lasting("2")]) {
    await expect(provider.create("Keys", inputs)).rejects.toThrow('already has "pear/a"');
  }
  const grown = await provider.create("Keys", { keys: [] });
  await expect(grown.up(lasting("2"))).rejects.toThrow('already has "pear/a"');
  await provider.create("Keys", lasting("1"));
  await provider.create("Keys", { ...lasting("2"), adopt: true, cas: true });
  expect(await valuesUnder(agent, "pear/")).toEqual({ a: "2" });
});

test.each(["pear", "pear/"])(
  "a delete of the prefix %s removes only the recorded keys, and names the rest",
  async (pathPrefix) => {
    const prefix = await provider.create("KeyPrefix", { ...pear, pathPrefix });
    for (const key of ["pear/team/x", "pear-two/x"]) await agent.api("PUT", `/v1/kv/${key}`, "x");
    await prefix.destroy();
    expect(await valuesUnder(agent, "")).toEqual({ "pear/team/x": "x", "pear-two/x": "x" });
    expect(prefix.logged("warning")).toMatch(/never recorded them: .*"pear\/team\/x"/);
  },
);

test.each([
  ["the same keys", "a"],
  ["no key in common", "b"],
])("of two stacks that create one prefix at once, with %s, one fails", async (_, key) => {
  await using proxy = await startProxy(agent);
  await using one = await Provider.start("consul", settingsFor("consul", proxy));
  await using other = await Provider.start("consul", settingsFor("consul", proxy));
  // Both have found the prefix empty before either writes.
  const [both, held] = [Promise.withResolvers<undefined>(), []];
  proxy.fault = ({ body }) => {
    if (!body.includes('"Verb":"cas"')) return undefined;
    if (held.push(body) === 2) both.resolve(undefined);
    return both.promise;
  };
  const outcomes = await Promise.allSettled([
    one.create("KeyPrefix", pear),
    other.create("KeyPrefix", { ...pear, subkeys: { [key]: "1" } }),
  ]);
  expect(outcomes.map(({ reason }) => reason?.message).filter(Boolean)).toEqual([
    expect.stringContaining("already has"),
  ]);
  const winner = outcomes.find(({ value }) => value).value;
  expect(await valuesUnder(agent, "pear/")).toEqual(winner.outputs.subkeys);
});

test("a refresh records the value of a key that the state does not hold as a secret", async () => {
  const inputs = { ...pear, subkeys: { a: "plain", password: secret("hunter2") } };
  const prefix = await provider.create("KeyPrefix", inputs);
  await agent.api("DELETE", "/v1/kv/pear/password");
  await prefix.refresh();
  for (const key of ["password", "theirs"]) await agent.api("PUT", `/v1/kv/pear/${key}`, "hunter2");
  for (const _ of [1, 2]) await prefix.refresh();
  expect(prefix.outputs.subkeys).toEqual({ a: "plain", password: "hunter2", theirs: "hunter2" });
  expect(inClear(prefix.saved)).not.toContain("hunter2");
  expect(inClear(prefix.saved)).toContain("plain");
});

test("a prefix without a slash is warned of", async () => {
  const prefix = provider.resource("KeyPrefix");
  await prefix.preview({ pathPrefix: "pear" });
  expect(prefix.logged("warning")).toContain('"pear-two"');
});

test("a prefix without a slash leaves the folders that only start like it, also after a refresh", async () => {
  const inputs = { pathPrefix: "pear", subkeys: { "/a": "1", "s/a": "1" } };
  const prefix = await provider.create("KeyPrefix", inputs);
  for (const key of ["pear/x", "pears/x", "pear-two/x"]) await agent.api("PUT", `/v1/kv/${key}`, "x");
  await prefix.refresh();
  await prefix.up(inputs);
  expect(await valuesUnder(agent, "")).toEqual({ "pear/a": "1", "pears/a": "1", "pear-two/x": "x" });
  expect(await prefix.refresh()).toEqual([]);
});

test("the empty prefix has the ID /, and is imported by it", async () => {
  expect((await provider.create("KeyPrefix", { ...pear, pathPrefix: "" })).id).toBe("/");
  expect((await provider.import("KeyPrefix", "/")).inputs).toMatchObject({ ...pear, pathPrefix: "" });
});

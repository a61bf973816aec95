import * as fc from "fast-check";
import { expect, test } from "vitest";
import { startConsul, useConsul } from "../../support/agents.ts";
import { inClear, secret, useProvider } from "../../support/driver.ts";
import { holds } from "../../support/property.ts";
import { manyKeys, storedUnder, valuesUnder } from "./store.ts";
import { losingFirstReply, tappedProvider } from "./tap.ts";

const agent = await useConsul();
const provider = await useProvider("consul", agent);

test("2,000 keys and a large one take 16 transactions and a PUT, and one changed key takes one write", async () => {
  await using tap = await tappedProvider(agent);
  const large = "x".repeat(400_000);
  const subkeys = { ...manyKeys(1999), password: secret("open-sesame"), large };
  const prefix = await tap.provider.create("KeyPrefix", { pathPrefix: "many/", subkeys });
  expect(tap.sizes()).toEqual([...Array(15).fill(128), 80, 0]);
  expect(await valuesUnder(agent, "many/")).toEqual({ ...subkeys, password: "open-sesame" });

  tap.writes.length = 0;
  const step = await prefix.up({ pathPrefix: "many/", subkeys: { ...subkeys, k7: "new" } });
  expect(step.changes).toEqual({ "subkeys.k7": "update" });
  expect(tap.sizes()).toEqual([1]);
  expect(await prefix.refresh()).toEqual([]);
  expect(inClear([prefix.saved, tap.provider.logs])).not.toContain("open-sesame");
});

test("transactions are cut by bytes, and shrink to a server's lower limit", async () => {
  const strict = await startConsul({ config: { limits: { kv_max_value_size: 20_000, txn_max_req_len: 20_000 } } });
  try {
    await using tap = await tappedProvider(strict);
    const subkeys = { ...manyKeys(40, "x".repeat(3000)), alone: "y".repeat(19_000) };
    await tap.provider.create("KeyPrefix", { pathPrefix: "p/", subkeys });
    expect(await valuesUnder(strict, "p/")).toEqual(subkeys);
    expect(tap.writes.map(({ size }) => size)).toEqual([41, 0, ...Array(10).fill(4)]);
  } finally {
    await strict.stop();
  }
});

test("a proxy's 413 that names no limit halves the transactions", async () => {
  const refusal = { status: 413, body: "<html><title>413 Request Entity Too Large</title></html>" };
  await using tap = await tappedProvider(agent, async ({ size }) => (size > 30 ? refusal : undefined));
  await tap.provider.create("KeyPrefix", { pathPrefix: "halved/", subkeys: manyKeys(100) });
  expect(await valuesUnder(agent, "halved/")).toEqual(manyKeys(100));
});

test("a value past the server's limit is warned of, then fails by name before anything is written", async () => {
  const prefix = provider.resource("KeyPrefix");
  const inputs = { pathPrefix: "huge/", subkeys: { a: "1", blob: "x".repeat(524_289) } };
  await prefix.preview(inputs);
  expect(prefix.logged("warning")).toContain('kv_max_value_size is raised: "huge/blob"');
  await expect(prefix.up(inputs)).rejects.toThrow(/"huge\/blob" is too large.*kv_max_value_size/);
  expect(await storedUnder(agent, "huge/")).toBeUndefined();
});

const asPrefix = (pathPrefix: string, subkeys: Record<string, string>) => ({ pathPrefix, subkeys });
const asKeys = (prefix: string, values: Record<string, string>) => ({
  keys: Object.entries(values).map(([path, value]) => ({ path: prefix + path, value, delete: true })),
});
const forms = [
  { type: "KeyPrefix", inputs: asPrefix },
  { type: "Keys", inputs: asKeys },
];

const diskIsFull = { status: 500, body: "disk is full" };

test.each(forms)("an interrupted $type is saved as far as it got, and resumes", async ({ type, inputs }) => {
  const at = `cut-${type}/`;
  let isFull = true;
  // The key is in the second of three transactions, which goes together with the third.
  await using tap = await tappedProvider(agent, async ({ body }) =>
    isFull && body.includes('/k250"') ? diskIsFull : undefined,
  );
  const resource = tap.provider.resource(type);
  for (const values of [manyKeys(300), manyKeys(300, "w")]) {
    isFull = true;
    await expect(resource.up(inputs(at, values))).rejects.toThrow("disk is full");
    expect(resource.saved?.isPartial).toBe(true);
    [isFull, tap.writes.length] = [false, 0];
    await resource.up(inputs(at, values));
    expect(tap.sizes()).toEqual([128]);
    expect(await valuesUnder(agent, at)).toEqual(values);
    expect(await resource.refresh()).toEqual([]);
  }
});

test("transactions go several at once, but no key is deleted until all are written", async () => {
  const [stays, moved] = [{ old: "1" }, manyKeys(600)];
  const later = Promise.withResolvers<void>();
  await using tap = await tappedProvider(agent, async ({ body }) => {
    if (body.includes('"moved/k500"')) later.resolve();
    // This one waits for a later one, which would never come if they went one by one.
    return body.includes('"moved/k250"') ? later.promise.then(() => diskIsFull) : undefined;
  });
  const prefix = await tap.provider.create("KeyPrefix", asPrefix("moved/", stays));
  await expect(prefix.up(asPrefix("moved/", moved))).rejects.toThrow("disk is full");
  const stored = await valuesUnder(agent, "moved/");
  expect(stored).toMatchObject({ ...stays, k500: moved.k500 });
  expect(prefix.outputs.subkeys).toEqual(stored);
});

test("with cas, nothing is sent after a transaction that fails", async () => {
  await using tap = await tappedProvider(agent, async ({ index }) => (index > 0 ? diskIsFull : undefined));
  const inputs = { ...asPrefix("halted/", manyKeys(300)), cas: true };
  await expect(tap.provider.create("KeyPrefix", inputs)).rejects.toThrow("disk is full");
  expect(new Set(tap.sizes())).toEqual(new Set([128]));
});

test("a limit that is met only by later transactions loses no key", async () => {
  const refusal = { status: 413, body: "<html><title>413 Request Entity Too Large</title></html>" };
  await using tap = await tappedProvider(agent, async ({ body }) => (body.length > 50_000 ? refusal : undefined));
  const long = Object.entries(manyKeys(400, "x".repeat(1000))).map(([key, value]) => [`long-${key}`, value]);
  const subkeys = { ...manyKeys(128), ...Object.fromEntries(long) };
  await tap.provider.create("KeyPrefix", { pathPrefix: "late/", subkeys });
  expect(await valuesUnder(agent, "late/")).toEqual(subkeys);
});

test.each(forms)("with cas, $type refuses a key that changed since it was recorded", async ({ type, inputs }) => {
  const at = `stale-${type}/`;
  const resource = await provider.create(type, { ...inputs(at, { a: "1", b: "1" }), cas: true });
  await agent.api("PUT", `/v1/kv/${at}b`, "by hand");
  const next = { ...inputs(at, { a: "2", b: "2" }), cas: true };
  await expect(resource.up(next)).rejects.toThrow(`someone else has changed "${at}b"`);
  await expect(resource.destroy()).rejects.toThrow(`someone else has changed "${at}b"`);
  expect(await valuesUnder(agent, at)).toEqual({ a: "1", b: "by hand" });
  await resource.refresh();
  await resource.up(next);
  expect(await valuesUnder(agent, at)).toEqual({ a: "2", b: "2" });
});

test.each([
  { how: "a transaction", value: "2" },
  { how: "a plain PUT", value: "x".repeat(400_000) },
])("with cas, a change between the read and $how writes nothing", async ({ value }) => {
  const at = `race-${value.length}/`;
  await using tap = await tappedProvider(agent, async ({ index }) => {
    if (index === 1) await agent.api("PUT", `/v1/kv/${at}b`, "by hand");
    return undefined;
  });
  const prefix = await tap.provider.create("KeyPrefix", { ...asPrefix(at, { a: "1", b: "1" }), cas: true });
  await expect(prefix.up({ ...asPrefix(at, { a: "2", b: value }), cas: true })).rejects.toThrow(`changed "${at}b"`);
  expect(await valuesUnder(agent, at)).toEqual({ a: "1", b: "by hand" });
});

test("with cas, a write whose reply is lost is not taken for someone else's", async () => {
  await using tap = await tappedProvider(agent, losingFirstReply);
  await tap.provider.create("KeyPrefix", { ...asPrefix("lost/", { a: "1" }), cas: true });
  expect(tap.writes).toHaveLength(1);
  expect(await valuesUnder(agent, "lost/")).toEqual({ a: "1" });
});

test("bytes and flags that a program cannot hold survive updates, and block a move", async () => {
  const raw = async (key: string) => (await agent.fetch("GET", `/v1/kv/raw/${key}`)).text();
  await agent.api("PUT", "/v1/kv/raw/bytes?flags=1", new Uint8Array([0xff, 0xfe, 0]));
  await agent.api("PUT", "/v1/kv/raw/flags?flags=18446744073709551613", "old");
  const prefix = await provider.import("KeyPrefix", "raw/");
  const [bytes, flags] = prefix.inputs.subkeyCollection as object[];
  expect((await prefix.up(prefix.inputs)).op).toBe("same");

  const edited = {
    pathPrefix: "raw/",
    subkeyCollection: [
      { ...bytes, flags: 2 },
      { ...flags, value: "new" },
    ],
  };
  await prefix.up(edited);
  expect(await raw("bytes")).toMatch(/"Flags": 2,\s+"Value": "\/\/4A"/);
  expect(await raw("flags")).toMatch(/"Flags": 18446744073709551613,\s+"Value": "bmV3"/);
  expect(await prefix.refresh()).toEqual([]);
  await expect(prefix.up({ ...edited, pathPrefix: "cooked/" })).rejects.toThrow('corrupt "raw/bytes", "raw/flags"');
});

test("a new value in subkeys keeps the key's flags, and an ignored key is left as it is", async () => {
  const prefix = await provider.create("KeyPrefix", asPrefix("kept/", { a: "1", b: "1" }));
  await agent.api("PUT", "/v1/kv/kept/a?flags=9", "1");
  await agent.api("PUT", "/v1/kv/kept/b", "by hand");
  await prefix.up(asPrefix("kept/", { a: "2", b: "2" }), { ignoreChanges: ["subkeys.b"] });
  expect(await storedUnder(agent, "kept/")).toEqual({ a: { value: "2", flags: 9 }, b: { value: "by hand", flags: 0 } });
});

const text = fc.oneof(
  fc.string(),
  fc.string({ unit: "binary" }),
  fc.constantFrom("a b?c#d%e", "__proto__", "\uFEFFx\r\n"),
);
const segment = text.filter((name) => !/^\.{0,2}$|\//.test(name));
const path = fc.array(segment, { minLength: 1, maxLength: 3 }).map((segments) => segments.join("/"));
const contents = fc.uniqueArray(fc.record({ path, value: text, flags: fc.maxSafeNat() }), {
  selector: (key) => key.path,
});

test.each(["KeyPrefix", "Keys"])("any keys and values of a %s come back with no diff", async (type) => {
  const at = `any-${type}/`;
  const resource = provider.resource(type);
  const property = fc.asyncProperty(contents, async (keys) => {
    const [listed, mapped] = [keys.slice(0, 2), keys.slice(2)];
    const inputs =
      type === "Keys"
        ? { keys: keys.map((key) => ({ ...key, path: at + key.path, delete: true })) }
        : {
            pathPrefix: at,
            subkeyCollection: listed,
            subkeys: Object.fromEntries(mapped.map((key) => [key.path, key.value])),
          };
    await resource.up(inputs);
    const stored = new Map(Object.entries((await storedUnder(agent, at)) ?? {}));
    expect(stored.size).toBe(keys.length);
    for (const { path, value } of keys) expect(stored.get(path)?.value).toBe(value);
    for (const { path, flags } of listed) expect(stored.get(path)?.flags).toBe(flags);
    expect(await resource.refresh()).toEqual([]);
    expect((await resource.preview(inputs)).changes).toEqual({});
  });
  await holds(property, 30);
});

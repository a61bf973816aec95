import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fromApi, toApi } from "../../src/model/api.ts";
import { diff, isSame } from "../../src/model/diff.ts";
import { formatDuration } from "../../src/model/duration.ts";
import * as f from "../../src/model/fields.ts";
import { normalize } from "../../src/model/normalize.ts";
import { formatPath } from "../../src/model/path.ts";
import { keepProgramSpelling, minimal } from "../../src/model/spelling.ts";
import { UNKNOWN } from "../../src/model/value.ts";
import { holds } from "../support/property.ts";

const fields = {
  text: f.string(),
  on: f.boolean().default(true),
  limit: f.integer().keepsZero(),
  ttl: f.nanoseconds(""),
  tags: f.stringSet(""),
  steps: f.stringList(""),
  meta: f.stringMap(""),
  address: f.string().computed(),
  links: f.stringSet("").whenGiven(),
  password: f.string().unreadable().replaces(),
  block: f.single("", { mode: f.string(), zone: f.string().replaces() }),
  checks: f
    .objectSet("", { id: f.string().required(), every: f.duration(""), status: f.string().computed() })
    .keyedBy(({ id }) => id),
};

function changes(recorded, wanted, declared = recorded) {
  const found = diff(fields, ...[recorded, wanted, declared].map((bag) => normalize(fields, bag)));
  return found.map(({ path, kind, replaces }) => `${kind}${replaces ? "!" : ""} ${formatPath(path)}`);
}

describe("a diff", () => {
  test.each([
    ["unset values", { text: "", tags: [], meta: {}, block: [{ mode: "" }], ttl: "0s", on: true }, { text: null }],
    ["a block with nothing set", { block: [null] }, { block: [] }],
    ["a computed value that is left out", { address: "10.0.0.1" }, {}],
    ["a computed value inside a set", { checks: [{ id: "a", status: "passing" }] }, { checks: [{ id: "a" }] }],
    ["numbers given for text", { meta: { port: "80" } }, { meta: { port: 80, __defaults: [] } }],
  ])("sees nothing in %s", (_, recorded, wanted) => expect(changes(recorded, wanted)).toEqual([]));

  test.each([
    [{ on: false }, {}, ["update on"]],
    [{}, { limit: 0 }, ["add limit"]],
    [{ meta: {} }, { meta: { "a.b": "", constructor: "x" } }, ['add meta["a.b"]', "add meta.constructor"]],
    [{ steps: ["a", "b"] }, { steps: ["b", "a"] }, ["update steps[0]", "update steps[1]"]],
    [{ tags: ["a", "b", "c"] }, { tags: ["b"] }, ["delete tags[0]", "delete tags[2]"]],
    [
      { checks: [{ id: "a" }, { id: "b" }] },
      { checks: [{ id: "b", every: "1s" }, { id: "a" }] },
      ["add checks[0].every"],
    ],
    [{}, { block: [{ zone: "z" }] }, ["add! block"]],
    [{}, { block: [{ mode: "m" }] }, ["add block"]],
    [{ password: "a" }, { password: "b" }, ["update! password"]],
    [{}, { password: "adopted" }, ["add password"]],
    [{ ttl: "1s", tags: ["a"] }, { ttl: UNKNOWN, tags: [UNKNOWN] }, ["update ttl", "update tags[0]"]],
  ])("from %j to %j is %j", (recorded, wanted, expected) => expect(changes(recorded, wanted)).toEqual(expected));

  test("leaves alone a list that the program never gave, and empties one that it took out", () => {
    expect(changes({ links: ["a"] }, {}, {})).toEqual([]);
    expect(changes({ links: ["a"] }, {}, { links: ["a"] })).toEqual(["delete links"]);
  });
});

describe("equality by meaning", () => {
  const pairs = <T>(value: fc.Arbitrary<T>) =>
    fc.oneof(
      fc.tuple(value, value),
      value.map((one) => [one, one]),
    );

  test("of durations", async () => {
    const same = (a, b) => isSame(f.duration(""), `${a}ms`, formatDuration(b * 1e6));
    await holds(fc.property(pairs(fc.nat(1e8)), ([a, b]) => same(a, b) === (a === b)));
  });

  test("of sizes", async () => {
    await holds(
      fc.property(pairs(fc.nat(1e5)), ([a, b]) => isSame(f.size(""), `${a}GiB`, `${b * 1024} mib`) === (a === b)),
    );
  });

  test("of instants", async () => {
    const utc = (second) => new Date(second * 1000).toISOString();
    const east = (second) => utc(second + 7200).replace(".000Z", ".25+02:00");
    await holds(fc.property(pairs(fc.nat(2e9)), ([a, b]) => isSame(f.instant(""), utc(a), east(b)) === (a === b)));
  });

  test("of sets", async () => {
    const members = (list) => [...new Set(list)].sort().join();
    const lists = fc.array(fc.constantFrom("a", "b", "c", "d"), { maxLength: 5 });
    await holds(fc.property(lists, lists, (a, b) => isSame(f.stringSet(""), a, b) === (members(a) === members(b))));
  });

  test("of JSON text", async () => {
    const respelt = (bag) =>
      `\uFEFF${JSON.stringify(Object.fromEntries(Object.entries(bag).reverse()), null, "\t")}\r\n`;
    await holds(
      fc.property(fc.dictionary(fc.string(), fc.jsonValue()), (bag) => {
        expect(isSame(f.json(""), JSON.stringify(bag), respelt(bag))).toBe(true);
        expect(isSame(f.json(""), JSON.stringify(bag), respelt({ ...bag, "one more key!": 1 }))).toBe(false);
      }),
    );
  });

  test("of source text", async () => {
    await holds(
      fc.property(fc.array(fc.stringMatching(/^[a-z ]*$/)), (lines) => {
        expect(isSame(f.source(""), lines.join("\n"), `\uFEFF${lines.join("\r\n")}\r\n`)).toBe(true);
        expect(isSame(f.source(""), lines.join("\n"), `${lines.join("\n")}}`)).toBe(false);
      }),
    );
  });
});

test("any inputs go to the API and come back, in their own spelling and as minimal inputs, with no diff", async () => {
  const word = fc.stringMatching(/^[a-c]{0,2}$/);
  const seconds = fc.nat(200).map((count) => `${count}s`);
  const check = fc.record({ id: word, every: seconds }, { requiredKeys: ["id"] });
  const inputs = fc.record(
    {
      text: word,
      on: fc.boolean(),
      limit: fc.nat(2),
      ttl: seconds,
      tags: fc.array(word),
      steps: fc.array(word),
      meta: fc.dictionary(word, word, { noNullPrototype: true }),
      block: fc.array(fc.record({ mode: word }), { maxLength: 1 }),
      checks: fc.uniqueArray(check, { selector: ({ id }) => id }),
    },
    { requiredKeys: [] },
  );
  await holds(
    fc.property(inputs, (given) => {
      const wanted = normalize(fields, given);
      const stored = JSON.parse(JSON.stringify(toApi(fields, wanted)));
      const live = fromApi(fields, { ...stored, Tags: stored.Tags?.toSorted(), Checks: stored.Checks?.toReversed() });
      const state = keepProgramSpelling(fields, wanted, live);
      expect(state).toMatchObject(wanted);
      expect(changes(state, given)).toEqual([]);
      expect(changes(live, minimal(fields, live), {})).toEqual([]);
    }),
  );
});

test("a list that is compared as a whole settles to the same state from the shortest inputs as from none", () => {
  const whole = {
    items: f.objectSet("", { id: f.string(), tags: f.stringSet("") }).meaning((all) => all.map(({ id }) => id)),
  };
  const live = { items: [{ id: "a", tags: [] }] };
  expect(keepProgramSpelling(whole, minimal(whole, live), live)).toEqual(live);
});

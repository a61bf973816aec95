import * as fc from "fast-check";
import { expect, test } from "vitest";
import { formatPath, graft, parsePath } from "../../src/model/path.ts";
import { holds } from "../support/property.ts";

test("paths are written as the engine writes them", () => {
  expect(formatPath(["a", "b", 0, "x.y", 'say "hi"'])).toBe('a.b[0]["x.y"]["say \\"hi\\""]');
});

test("any path that the engine can express survives being written and read", async () => {
  const key = fc.string({ unit: "grapheme" }).filter((text) => !text.includes("\\"));
  await holds(
    fc.property(fc.array(fc.oneof(key, fc.nat())), (path) => void expect(parsePath(formatPath(path))).toEqual(path)),
  );
});

test.each([
  ["a", { a: 2, list: [{ n: 1 }, { n: 1 }], map: { k: 1, mine: 1 } }],
  ["list[1].n", { a: 1, list: [{ n: 1 }, { n: 3 }], map: { k: 1, mine: 1 } }],
  ["list[*].n", { a: 1, list: [{ n: 2 }, { n: 3 }], map: { k: 1, mine: 1 } }],
  ['map["theirs"]', { a: 1, list: [{ n: 1 }, { n: 1 }], map: { k: 1, mine: 1, theirs: 2 } }],
  ["map.mine", { a: 1, list: [{ n: 1 }, { n: 1 }], map: { k: 1 } }],
  ["map.*", { a: 1, list: [{ n: 1 }, { n: 1 }], map: { k: 2, theirs: 2 } }],
  ["absent.deep", { a: 1, list: [{ n: 1 }, { n: 1 }], map: { k: 1, mine: 1 } }],
])("grafting %s takes the recorded value there and nowhere else", (pattern, expected) => {
  const wanted = { a: 1, list: [{ n: 1 }, { n: 1 }], map: { k: 1, mine: 1 } };
  const recorded = { a: 2, list: [{ n: 2 }, { n: 3 }], map: { k: 2, theirs: 2 } };
  expect(graft(wanted, recorded, parsePath(pattern))).toStrictEqual(expected);
});

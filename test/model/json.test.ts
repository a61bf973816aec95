import * as fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalJson, jsonObjectProblem, parseJson, stringifyJson } from "../../src/model/json.ts";
import { holds } from "../support/property.ts";

test("any 64-bit integer keeps its digits", async () => {
  const integers = fc.array(fc.bigInt({ min: -(2n ** 63n), max: 2n ** 64n - 1n }));
  await holds(
    fc.property(integers, (list) => {
      const text = `{"a":[${list.join(",")}],"b":"12345678901234567890"}`;
      expect(stringifyJson(parseJson(text))).toBe(text);
      expect(canonicalJson(parseJson(text))).toBe(text);
    }),
  );
});

test("only integers that need it become bigints", () => {
  expect(parseJson("\uFEFF[9007199254740991, 9007199254740993, 1e21, 0.5]")).toEqual([
    9007199254740991,
    9007199254740993n,
    1e21,
    0.5,
  ]);
});

test.each([
  ["9007199254740993", 9007199254740993n],
  ["[1700000000000000001, 1700000000000000002]", [1700000000000000001n, 1700000000000000002n]],
  ['["at:1700000000000000001", 1700000000000000002]', ["at:1700000000000000001", 1700000000000000002n]],
  ["[1e18, 1000000000000000001, 9007199254740993.5]", [1e18, 1000000000000000001n, 9007199254740994]],
  ['{"__proto__": -9007199254740993}', { ["__proto__"]: -9007199254740993n }],
])("no number in %s is taken for another that rounds the same", (text, value) => {
  expect(parseJson(text)).toEqual(value);
});

test("canonical JSON ignores the order of keys, but not of items", () => {
  expect(canonicalJson({ b: [2, 1], a: { d: null, c: undefined } })).toBe('{"a":{"d":null},"b":[2,1]}');
});

test("a problem gives the position, and never the text", () => {
  expect(jsonObjectProblem('{\n"a": 1,\n}')).toMatch(/is not valid JSON.*line 3/);
  expect(jsonObjectProblem('{"password": hunter2}')).not.toContain("hunter2");
  expect(jsonObjectProblem("[]")).toBe("must hold a JSON object");
  expect(jsonObjectProblem(`${'{"a":'.repeat(100)}1${"}".repeat(100)}`)).toBeUndefined();
  expect(jsonObjectProblem(`${'{"a":'.repeat(101)}1${"}".repeat(101)}`)).toMatch(/more than 100 levels/);
  expect(jsonObjectProblem(`{"a":${"[".repeat(200_000)}${"]".repeat(200_000)}}`)).toMatch(/more than 100 levels/);
});

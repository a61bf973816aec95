import { expect, test } from "vitest";
import { check } from "../../src/model/check.ts";
import * as f from "../../src/model/fields.ts";
import { UNKNOWN } from "../../src/model/value.ts";

const fields = {
  description: f.string().required(),
  port: f.integer().validate((port) => (port > 0 ? undefined : "must be positive")),
  mode: f.string().oneOf("on", "off"),
  meta: f.stringMap(""),
  config: f.any(),
  rules: f.objectList("", { ttl: f.duration("").required(), limits: f.single("", { max: f.integer() }) }),
  old: f.string().deprecated("use description."),
  gone: f.string().legacy("it was removed."),
};

const problems = (inputs) => check(fields, { description: "d", ...inputs }).problems;

test("every problem is reported at once, by its path", () => {
  const inputs = {
    descripton: "typo",
    port: 1.5,
    mode: "maybe",
    meta: { "a.b": [] },
    rules: [{ ttl: "soon", limits: [{}, {}] }, { Ttl: "1s" }, "text"],
  };
  expect(check(fields, inputs).problems).toEqual([
    "descripton is not a known property; did you mean description?",
    "description is required",
    "port must be a whole number, not a fraction",
    'mode must be one of "on", "off"',
    'meta["a.b"] must be a string, not a list',
    'rules[0].ttl must be a duration such as "90s" or "1h30m"',
    "rules[0].limits takes one element, not 2",
    "rules[1].Ttl is not a known property; did you mean ttl?",
    "rules[1].ttl is required",
    "rules[2] must be an object, not a string",
  ]);
});

test("unknowns, nulls and the bridged providers' conversions pass", () => {
  expect(problems({ description: UNKNOWN, port: "80", meta: { n: 1, none: null }, mode: null })).toEqual([]);
  expect(problems({ rules: [UNKNOWN, { ttl: UNKNOWN, __defaults: [] }], meta: { __defaults: [] } })).toEqual([]);
  expect(problems({ port: "-1" })).toEqual(["port must be positive"]);
  expect(check({ ports: f.list("", f.integer()) }, { ports: ["80", ""] }).problems).toEqual([
    "ports[1] must be a whole number, not a string",
  ]);
  expect(problems({ port: "eighty" })).toEqual(["port must be a whole number, not a string"]);
});

test("deprecated and legacy inputs are accepted with a warning", () => {
  expect(check(fields, { description: "d", old: "x", gone: "y" })).toEqual({
    problems: [],
    warnings: ["old is deprecated: use description.", "gone has no effect: it was removed."],
  });
});

test("input past a limit is refused by the limit's name", () => {
  const nested = (depth) => (depth === 0 ? 1 : { a: nested(depth - 1) });
  const keys = (count) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`k${index}`, ""]));
  expect(problems({ description: "x".repeat(2 ** 24), config: nested(100), meta: keys(200_000) })).toEqual([]);
  expect(problems({ description: "é".repeat(2 ** 23 + 1), config: nested(101), meta: keys(200_001) })).toEqual([
    "description is larger than the limit of 16 MiB",
    "meta has more than the limit of 200,000 entries",
    "config is nested more than 100 levels deep, which is the limit",
  ]);
});

/** The functions that a variable's validation can call. */
import { parseJson } from "../model/json.ts";
import { isBag, own } from "../model/value.ts";
import { checkCount, checkLength, joined, spend, spendOnBytes } from "../template/budget.ts";
import { toBytes, toText } from "../template/bytes.ts";
import { fail } from "../template/function.ts";
import { sprintf } from "../template/printf.ts";
import { type Match, Pattern } from "../template/regexp.ts";
import { lower, title, upper } from "../template/sprig/cases.ts";
import { toJson } from "../template/sprig/json.ts";
import { replaceAll, split, trimAll, trimSpace } from "../template/sprig/strings.ts";
import { fromData, intOrFloat } from "../template/values.ts";
import { asDouble, memberOf } from "./expression.ts";
import type { HclFunction } from "./scope.ts";
import {
  areEqual,
  asArray,
  asBool,
  asObject,
  asSet,
  asString,
  byBytes,
  distinct,
  entriesOf,
  fingerprint,
  sortedEntries,
} from "./values.ts";

export const onStrings =
  (work: (...texts: string[]) => unknown): HclFunction =>
  (...args) =>
    work(...args.map(asString));

const onBytes = (work: (...bytes: string[]) => string) => onStrings((...texts) => toText(work(...texts.map(toBytes))));

const onNumbers =
  (work: (...numbers: number[]) => unknown): HclFunction =>
  (...args) =>
    work(...args.map(asDouble));

function concatenated(lists: unknown[]): unknown[] {
  checkCount(lists.reduce((count: number, list) => count + asArray(list).length, 0));
  return lists.flat();
}

function flattened(value: unknown): unknown[] {
  spend(1);
  return Array.isArray(value) ? concatenated(value.map(flattened)) : [value];
}

function common(set: unknown, other: unknown, isWanted: boolean): unknown[] {
  const others = new Set(asArray(other).map((item) => fingerprint(item)));
  return asSet(asArray(set).filter((item) => others.has(fingerprint(item)) === isWanted));
}

/** A match as a string, or as the list or the object of its groups. */
function captures(pattern: Pattern, { groups }: Match): unknown {
  const named = Object.entries(pattern.namedGroups);
  if (named.length > 0) return Object.fromEntries(named.map(([name, index]) => [name, groups[index]]));
  return groups.length > 1 ? groups.slice(1) : groups[0];
}

function matches(source: string, text: string, count: number): unknown[] {
  const pattern = new Pattern(source);
  return pattern.matches(text, count).map((match) => captures(pattern, match));
}

function format(layout: unknown, ...args: unknown[]): string {
  const verbs = [...asString(layout).matchAll(/%[^a-z%]*([a-z%])/gi)]
    .map(([, verb]) => verb)
    .filter((verb) => verb !== "%");
  const values = args.map((value, index) => {
    const verb = verbs[index] ?? "v";
    if ("efgEG".includes(verb)) return asDouble(value);
    return fromData("sq".includes(verb) ? asString(value) : verb === "d" ? asDouble(value) : value, intOrFloat);
  });
  return toText(sprintf(toBytes(asString(layout)), values));
}

function range(...numbers: number[]): number[] {
  const [start = 0, end = 0, step = end < start ? -1 : 1] = numbers.length === 1 ? [0, ...numbers] : numbers;
  const length = Math.max(0, Math.ceil((end - start) / step));
  checkCount(length);
  return Array.from({ length }, (_, index) => start + index * step);
}

const functions: Record<string, HclFunction> = {
  chunklist: (list, size) => {
    const groups = Map.groupBy(asArray(list), (_, index) =>
      Math.floor(index / (asDouble(size) || Number.POSITIVE_INFINITY)),
    );
    return [...groups.values()];
  },
  coalesce: (...values) => values.find((value) => value !== null) ?? fail("every argument is null"),
  coalescelist: (...lists) => lists.find((list) => asArray(list).length > 0) ?? fail("every list is empty"),
  compact: (list) => asArray(list).filter((item) => item !== "" && item !== null),
  concat: (...lists) => concatenated(lists),
  contains: (list, wanted) => asArray(list).some((item) => areEqual(item, wanted)),
  distinct: (list) => distinct(asArray(list)),
  element: (list, index) => asArray(list).at(asDouble(index) % asArray(list).length) ?? fail("the list is empty"),
  flatten: (list) => flattened(asArray(list)),
  hasindex: (value, key) => entriesOf(value).some(([present]) => present === key),
  index: memberOf,
  keys: (map) => sortedEntries(asObject(map)).map(([key]) => key),
  length: (value) => (typeof value === "string" ? [...value] : entriesOf(value)).length,
  lookup: (map, key, fallback) => own(asObject(map), asString(key)) ?? fallback ?? null,
  merge: (...maps) => Object.fromEntries(maps.flatMap((map) => Object.entries(asObject(map ?? {})))),
  range: onNumbers(range),
  reverse: (list) => asArray(list).toReversed(),
  setintersection: (first, ...rest) => rest.reduce((set, other) => common(set, other, true), first),
  setproduct: (...sets) =>
    sets.reduce(
      (rows: unknown[][], set) => {
        checkCount(rows.length * asArray(set).length);
        return rows.flatMap((row) => asArray(set).map((item) => [...row, item]));
      },
      [[]],
    ),
  setsubtract: (set, other) => common(set, other, false),
  setunion: (...sets) => asSet(concatenated(sets)),
  slice: (list, start, end) => asArray(list).slice(asDouble(start), asDouble(end)),
  sort: (list) => asArray(list).map(asString).sort(byBytes),
  values: (map) => sortedEntries(asObject(map)).map(([, value]) => value),
  zipmap: (keys, values) =>
    Object.fromEntries(asArray(keys).map((key, index) => [asString(key), memberOf(values, index)])),

  chomp: onStrings((text) => text.replace(/(?<![\r\n])[\r\n]+$/, "")),
  format,
  formatlist: (layout, ...args) => {
    const rows = args.find(Array.isArray) ?? [null];
    return rows.map((_, row) => format(layout, ...args.map((value) => (Array.isArray(value) ? value[row] : value))));
  },
  indent: (count, text) => {
    checkLength(asDouble(count));
    return replaceAll(asString(text), "\n", `\n${" ".repeat(asDouble(count))}`);
  },
  join: (separator, ...lists) => joined(concatenated(lists), asString(separator), asString),
  lower: onStrings(lower),
  regex: onStrings((pattern, text) => matches(pattern, text, 1)[0] ?? fail("the pattern does not match")),
  regexall: onStrings((pattern, text) => matches(pattern, text, -1)),
  regexreplace: onStrings((text, pattern, replacement) => new Pattern(pattern).replace(text, replacement)),
  replace: onBytes(replaceAll),
  split: onStrings((separator, text) => split(toBytes(text), toBytes(separator)).map(toText)),
  strlen: onStrings((text) => [...text].length),
  substr: (text, offset, length) => {
    const rest = [...asString(text)].slice(asDouble(offset));
    return (asDouble(length) < 0 ? rest : rest.slice(0, asDouble(length))).join("");
  },
  title: onStrings(title),
  trim: onBytes((text, cutset) => trimAll(cutset, text)),
  trimprefix: onStrings((text, prefix) => (text.startsWith(prefix) ? text.slice(prefix.length) : text)),
  trimspace: onStrings(trimSpace),
  trimsuffix: onStrings((text, suffix) => (text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text)),
  upper: onStrings(upper),

  abs: onNumbers(Math.abs),
  ceil: onNumbers(Math.ceil),
  floor: onNumbers(Math.floor),
  int: onNumbers(Math.trunc),
  log: onNumbers((number, base) => Math.log(number) / Math.log(base)),
  max: onNumbers(Math.max),
  min: onNumbers(Math.min),
  parseint: (text, base) => {
    const digits = [...asString(text).replace(/^[+-]/, "")].map((digit) => Number.parseInt(digit, asDouble(base)));
    if (digits.length === 0 || digits.some(Number.isNaN)) fail("the text is not an integer in that base");
    return Number.parseInt(asString(text), asDouble(base));
  },
  pow: onNumbers(Math.pow),
  signum: onNumbers(Math.sign),

  and: (a, b) => asBool(a) && asBool(b),
  not: (value) => !asBool(value),
  or: (a, b) => asBool(a) || asBool(b),

  jsondecode: onStrings((text) => {
    try {
      return parseJson(text);
    } catch {
      return fail("the text is not valid JSON");
    }
  }),
  jsonencode: (value) => toText(toJson(fromData(value, intOrFloat))),
};

function charge(value: unknown): void {
  if (typeof value === "string") spendOnBytes(value.length);
  else if (Array.isArray(value) || isBag(value)) spend(Object.keys(value).length);
}

export const validationFunctions: Record<string, HclFunction> = Object.fromEntries(
  Object.entries(functions).map(([name, work]) => [
    name,
    (...args) => {
      if (args.length < work.length) fail(`${name} takes ${work.length} arguments, but got ${args.length}`);
      const result = work(...args);
      for (const value of [...args, result]) charge(value);
      return result;
    },
  ]),
);

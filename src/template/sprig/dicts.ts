import { checkCount, deeper, spend } from "../budget.ts";
import { show } from "../format.ts";
import { type Functions, fail, fn, variadic } from "../function.ts";
import { type Dict, isDict, isList, isTrue, sortedEntries, strings, type Value } from "../values.ts";
import { withMustForms } from "./must.ts";

/** Go gives the entries in a random order, which would make every render differ. */
function entriesOf(dict: Dict): [string, Value][] {
  spend(dict.size);
  return sortedEntries(dict);
}

function dictOf(pairs: Value[]): Dict {
  const dict: Dict = new Map();
  for (let index = 0; index < pairs.length; index += 2) {
    dict.set(show(pairs[index] ?? null), index + 1 < pairs.length ? (pairs[index + 1] ?? null) : "");
  }
  return dict;
}

function set(dict: Dict, key: string, value: Value): Dict {
  if (dict.isNil) fail("the dict is nil");
  checkCount(dict.size + 1);
  return dict.set(key, value);
}

function merge(target: Dict, source: Dict, overwrites: boolean, depth = 0): Dict {
  const result: Dict = target.isNil && !source.isNil ? new Map() : target;
  for (const [key, value] of [...source]) {
    const next = deeper(depth);
    const present = result.get(key);
    if (isDict(present) && isDict(value) && present.size + value.size > 0) merge(present, value, overwrites, next);
    else if (overwrites || (value !== null && !isTrue(present))) set(result, key, value);
  }
  return result;
}

const merging = (overwrites: boolean) =>
  variadic(["dict"], "dict", (target, sources) => sources.reduce((all, one) => merge(all, one, overwrites), target));

function copy(value: Value, depth = 0): Value {
  const next = deeper(depth);
  if (!isList(value) && !isDict(value)) return value;
  const { itemType, isNil } = value;
  const items = isList(value)
    ? value.map((item) => copy(item, next))
    : new Map([...value].map(([key, item]) => [key, copy(item, next)]));
  return Object.assign(items, { itemType, isNil });
}

/** Takes keys, a default and a dict. */
function dig(args: Value[]): Value {
  let value = args.at(-1) ?? null;
  for (const key of args.slice(0, -2)) {
    if (typeof key !== "string") fail("each key must be a string");
    if (!isDict(value) || value.itemType) fail("the last argument, and each value on the way, must be a dict");
    if (!value.has(key)) return args.at(-2) ?? null;
    value = value.get(key) ?? null;
  }
  return value;
}

const select = (isWanted: boolean) =>
  variadic(["dict"], "string", (dict, keys) => {
    const named = new Set(keys);
    return new Map(entriesOf(dict).filter(([key]) => named.has(key) === isWanted));
  });

export const dictFunctions: Functions = {
  dict: variadic([], "any", dictOf),
  get: fn(["dict", "string"], (dict, key) => (dict.has(key) ? (dict.get(key) ?? null) : "")),
  set: fn(["dict", "string", "any"], set),
  unset: fn(["dict", "string"], (dict, key) => {
    dict.delete(key);
    return dict;
  }),
  hasKey: fn(["dict", "string"], (dict, key) => dict.has(key)),
  pluck: variadic(["string"], "dict", (key, dicts) =>
    dicts.filter((dict) => dict.has(key)).map((dict) => dict.get(key) ?? null),
  ),
  dig: variadic(["any", "any", "any"], "any", (a, b, c, more) => dig([a, b, c, ...more])),
  keys: variadic([], "dict", (dicts) => strings(dicts.flatMap(entriesOf).map(([key]) => key))),
  values: fn(["dict"], (dict) => entriesOf(dict).map(([, value]) => value)),
  pick: select(true),
  omit: select(false),
  ...withMustForms({
    merge: merging(false),
    mergeOverwrite: merging(true),
    deepCopy: fn(["any"], (value) => copy(value ?? fail("cannot copy <nil>"))),
  }),
};

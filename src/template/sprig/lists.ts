import { checkCount, spend, spendOnBytes } from "../budget.ts";
import { show } from "../format.ts";
import { type Functions, fail, fn, variadic } from "../function.ts";
import { asNil, deepEqual, isList, isTrue, type List, listOf, strings, typeOf, type Value } from "../values.ts";
import { toInteger } from "./maths.ts";
import { withMustForms } from "./must.ts";
import { toStrings } from "./strings.ts";

const includes = (list: Value[], wanted: Value) => list.some((item) => deepEqual(item, wanted));

function filtered(list: List, test: (item: Value) => boolean): List {
  spend(list.length);
  return list.filter(test);
}

function unique(list: List): List {
  const scalars = new Set<Value>();
  const others: Value[] = [];
  return filtered(list, (item) => {
    if (typeof item !== "object") return !scalars.has(item) && Boolean(scalars.add(item));
    return !includes(others, item) && others.push(item) > 0;
  });
}

function slice(list: List, [from = 0n, to = BigInt(list.length)]: Value[]): Value {
  if (list.length === 0) return null;
  const [start, end] = [Number(toInteger(from)), Number(toInteger(to))];
  if (start < 0 || start > end || end > list.length) fail(`${start} to ${end} is outside a length of ${list.length}`);
  return Object.assign(list.slice(start, end), { itemType: list.itemType });
}

function chunk(size: number, list: List): List {
  if (size < 1) fail("the size must be positive");
  spend(list.length);
  const length = Math.ceil(list.length / size);
  return listOf(
    "[]interface {}",
    Array.from({ length }, (_, index) => list.slice(index * size, (index + 1) * size)),
  );
}

function concat(lists: List[]): List {
  const length = lists.reduce((total, list) => total + list.length, 0);
  checkCount(length);
  return length === 0 ? asNil<List>([]) : ([] as List).concat(...lists);
}

function sorted(value: Value): List {
  if (!isList(value)) return strings([show(value)]);
  const items = toStrings(value);
  for (const item of items) spendOnBytes(item.length);
  // A list of strings is sorted in place, which a template can see.
  return value.itemType === "string" ? Object.assign(value, items.sort()) : strings(items.sort());
}

const append = fn(["list", "any"], (list, item) => [...list, item]);

export const listFunctions: Functions = {
  list: variadic([], "any", (items) => items),
  tuple: variadic([], "any", (items) => items),
  concat: variadic([], "list", concat),
  sortAlpha: fn(["any"], sorted),
  ...withMustForms({
    append,
    push: append,
    prepend: fn(["list", "any"], (list, item) => [item, ...list]),
    first: fn(["list"], (list) => list[0] ?? null),
    last: fn(["list"], (list) => list.at(-1) ?? null),
    rest: fn(["list"], (list) => (list.length > 0 ? list.slice(1) : asNil<List>([]))),
    initial: fn(["list"], (list) => (list.length > 0 ? list.slice(0, -1) : asNil<List>([]))),
    reverse: fn(["list"], (list) => list.toReversed()),
    uniq: fn(["list"], unique),
    compact: fn(["list"], (list) => filtered(list, isTrue)),
    without: variadic(["list"], "any", (list, unwanted) => filtered(list, (item) => !includes(unwanted, item))),
    has: fn(["any", "any"], (item, list) =>
      isList(list) ? includes(list, item) : list !== null && fail(`argument 2 must be a list, but is ${typeOf(list)}`),
    ),
    slice: variadic(["list"], "any", slice),
    chunk: fn(["int", "list"], chunk),
  }),
};

/** HCL's values are held as JSON-like data. An integer that a double cannot hold is a bigint. */
import Big from "big.js";
import { type Bag, isBag } from "../model/value.ts";
import { deeper, spendOnBytes } from "../template/budget.ts";
import { toBytes } from "../template/bytes.ts";
import { fail } from "../template/function.ts";
import { parseFloat64 } from "../template/literals.ts";

export const isNumber = (value: unknown): value is number | bigint =>
  typeof value === "number" || typeof value === "bigint";

/** Names the kind of a value, and never the value, which may be secret. */
export function kindOf(value: unknown): string {
  if (value === null || value === undefined) return "null";
  if (isNumber(value)) return "a number";
  if (Array.isArray(value)) return "a list";
  return typeof value === "string" ? "a string" : typeof value === "boolean" ? "a bool" : "an object";
}

const wrongKind = (wanted: string, value: unknown) => fail(`must be ${wanted}, but is ${kindOf(value)}`);

export function asString(value: unknown): string {
  if (typeof value === "number" && Number.isFinite(value)) return new Big(value).toFixed();
  return typeof value === "string" || typeof value === "boolean" || isNumber(value)
    ? `${value}`
    : wrongKind("a string", value);
}

export function asNumber(value: unknown): number | bigint {
  if (isNumber(value)) return value;
  const number = (typeof value === "string" ? parseFloat64(value) : undefined) ?? wrongKind("a number", value);
  return /^-?\d+$/.test(`${value}`) && !Number.isSafeInteger(number) ? BigInt(`${value}`) : number;
}

export function asBool(value: unknown): boolean {
  if (value === true || value === "true" || value === "1") return true;
  return value === false || value === "false" || value === "0" ? false : wrongKind("a bool", value);
}

export const asArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : wrongKind("a list", value));
export const asObject = (value: unknown): Bag => (isBag(value) ? value : wrongKind("an object", value));

export const byBytes = (a: string, b: string): number => (a === b ? 0 : toBytes(a) < toBytes(b) ? -1 : 1);

export const sortedEntries = (bag: Bag): [string, unknown][] => Object.entries(bag).sort(([a], [b]) => byBytes(a, b));

/** The same text for equal values. HCL orders a set of lists or objects by such a text. */
export function fingerprint(value: unknown, depth = 0): string {
  const next = deeper(depth);
  if (typeof value === "string") spendOnBytes(value.length);
  if (typeof value === "boolean") return value ? "T" : "F";
  if (isNumber(value)) return `${value}`;
  if (Array.isArray(value)) return `[${value.map((item) => `${fingerprint(item, next)};`).join("")}]`;
  if (!isBag(value)) return value === null ? "~" : JSON.stringify(value);
  const members = sortedEntries(value).map(([key, item]) => `${JSON.stringify(key)}:${fingerprint(item, next)};`);
  return `{${members.join("")}}`;
}

export const areEqual = (a: unknown, b: unknown): boolean => fingerprint(a) === fingerprint(b);

export const distinct = (items: unknown[]): unknown[] => [
  ...new Map(items.map((item) => [fingerprint(item), item])).values(),
];

/** The lists that stand for sets. */
const sets = new WeakSet<unknown[]>();

/** The items without repeats, in the order that a set has. */
export function asSet(items: unknown[]): unknown[] {
  const set = distinct(items).sort((a, b) => {
    if (isNumber(a) && isNumber(b)) return a < b ? -1 : 1;
    return typeof a === "string" && typeof b === "string" ? byBytes(a, b) : byBytes(fingerprint(a), fingerprint(b));
  });
  sets.add(set);
  return set;
}

/** What `for` goes over: keys and values, or positions and items. The keys of a set are its items. */
export function entriesOf(value: unknown): [unknown, unknown][] {
  if (isBag(value)) return sortedEntries(value);
  const items = asArray(value);
  return items.map((item, index) => [sets.has(items) ? item : index, item]);
}

/** Go's values, as far as a template can tell them apart. */
import { deeper, spendOnBytes } from "./budget.ts";
import { toBytes } from "./bytes.ts";

/** A bigint is an `int`, a number a `float64`, and null a nil interface. Strings hold bytes (see bytes.ts). */
export type Value = null | boolean | string | bigint | number | Sized | List | Dict | Struct;

interface Container {
  /** The Go type of its items, unless that is `interface {}`. */
  itemType?: string;
  /** A nil slice or map. It is empty, but its JSON is `null`. */
  isNil?: true;
}

export interface List extends Array<Value>, Container {}
export interface Dict extends Map<string, Value>, Container {}

/** An integer of another type than `int`. */
export class Sized {
  readonly type: "int64" | "uint8" | "uint64";
  readonly value: bigint;

  constructor(type: Sized["type"], value: bigint) {
    this.type = type;
    this.value = value;
  }
}

/** The types that a parameter can have, by their names in Go. */
export interface Arguments {
  any: Value;
  string: string;
  int: number;
  float64: number;
  bool: boolean;
  list: List;
  dict: Dict;
}

export type Parameter = keyof Arguments;

/** A function, or a method of a struct. */
export abstract class Callable {
  abstract readonly fixed: readonly Parameter[];
  abstract readonly rest: Parameter | undefined;
  /** An argument is `undefined` when it is the nil that a pipeline gives. */
  abstract call(given: (Value | undefined)[]): Value;
}

/** A value with fixed fields and methods. */
export abstract class Struct {
  abstract readonly type: string;
  abstract member(name: string): Value | Callable | undefined;
  /** What it prints as, and what its JSON is made from. */
  abstract plain(): Value;
}

export const int64 = (value: bigint) => new Sized("int64", BigInt.asIntN(64, value));
export const listOf = (itemType: string, items: Value[]): List => Object.assign(items, { itemType });
export const strings = (items: string[]): List => listOf("string", items);
export const asNil = <T extends List | Dict>(empty: T): T => Object.assign(empty, { isNil: true });

export const isList = (value: unknown): value is List => Array.isArray(value);
export const isDict = (value: unknown): value is Dict => value instanceof Map;

export const integerOf = (value: Value): bigint | undefined =>
  typeof value === "bigint" ? value : value instanceof Sized ? value.value : undefined;

/** Go ranges over a map, and prints it, in the order of its keys. */
export const sortedEntries = (dict: Dict): [string, Value][] => [...dict].sort(([a], [b]) => (a < b ? -1 : 1));

/** What a dict gives for a key that it lacks. */
export const zeroItem = ({ itemType }: Dict): Value => (itemType === "string" ? "" : null);

/** What `%T` prints. */
export function typeOf(value: Value): string {
  if (value === null) return "<nil>";
  if (isList(value)) return `[]${value.itemType ?? "interface {}"}`;
  if (isDict(value)) return `map[string]${value.itemType ?? "interface {}"}`;
  if (typeof value === "object") return value.type;
  if (typeof value === "string") return "string";
  return typeof value === "boolean" ? "bool" : typeof value === "bigint" ? "int" : "float64";
}

export function isTrue(value: Value | undefined): boolean {
  if (isList(value)) return value.length > 0;
  if (isDict(value)) return value.size > 0;
  if (typeof value === "number") return value !== 0;
  return Boolean(value instanceof Sized ? value.value : value);
}

/** Go's `reflect.DeepEqual`, to which values of different types are never equal. */
export function deepEqual(a: Value, b: Value, depth = 0): boolean {
  const next = deeper(depth);
  if (typeof a === "string") spendOnBytes(a.length);
  if (typeof a !== "object" || typeof b !== "object" || a === b) return a === b;
  if (typeOf(a) !== typeOf(b)) return false;
  if (isList(a) && isList(b)) {
    return a.isNil === b.isNil && a.length === b.length && a.every((item, i) => deepEqual(item, b[i] ?? null, next));
  }
  if (isDict(a) && isDict(b)) {
    const isShared = ([key, item]: [string, Value]) => b.has(key) && deepEqual(item, b.get(key) ?? null, next);
    return a.size === b.size && [...a].every(isShared);
  }
  if (a instanceof Struct && b instanceof Struct) return deepEqual(a.plain(), b.plain(), next);
  return integerOf(a) === integerOf(b);
}

/** The value of JSON-like data. `number` says which Go type a number gets. */
export function fromData(data: unknown, number: (value: number | bigint) => Value, depth = 0): Value {
  const next = deeper(depth);
  if (typeof data === "string") return toBytes(data);
  if (typeof data === "number" || typeof data === "bigint") return number(data);
  if (typeof data === "boolean") return data;
  if (Array.isArray(data)) return data.map((item) => fromData(item, number, next));
  if (data === null || data === undefined) return null;
  return new Map(Object.entries(data).map(([key, item]) => [toBytes(key), fromData(item, number, next)]));
}

/** An `int` if the number is whole and fits one, and otherwise a `float64`. */
export function intOrFloat(number: number | bigint): bigint | number {
  const isWhole = typeof number === "bigint" || Number.isInteger(number);
  return isWhole && BigInt.asIntN(64, BigInt(number)) === BigInt(number) ? BigInt(number) : Number(number);
}

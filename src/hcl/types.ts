/** Type constraints, and the conversion of values to them. */
import { messageOf } from "../model/errors.ts";
import { type Bag, isBag, mapValues, own } from "../model/value.ts";
import { deeper } from "../template/budget.ts";
import { fail } from "../template/function.ts";
import type { Scope } from "./scope.ts";
import { asArray, asBool, asNumber, asObject, asSet, asString, kindOf } from "./values.ts";

type Kind = "any" | "string" | "number" | "bool" | "list" | "set" | "map" | "tuple" | "object";

export class Type {
  readonly kind: Kind;
  /** The type of a collection's items. */
  item?: Type;
  /** The types of an object's attributes, or of a tuple's positions. */
  members: Record<string, Type> = {};
  /** What an optional attribute is when it is left out. */
  fallback?: unknown;

  constructor(kind: Kind, parts: Partial<Type> = {}) {
    Object.assign(this, parts);
    this.kind = kind;
  }

  of(key: string | number): Type {
    return this.item ?? own(this.members, `${key}`) ?? ANY;
  }
}

export const ANY = new Type("any");

export const asType = (value: unknown): Type =>
  value instanceof Type ? value : fail("must be a type such as string or list(number), without quotes");

const collection = (kind: Kind) => (item: unknown) => new Type(kind, { item: asType(item) });

/** A type constraint is an expression in which these names have a meaning. */
export const TYPE_SCOPE: Scope = {
  variables: { any: ANY, string: new Type("string"), number: new Type("number"), bool: new Type("bool") },
  functions: {
    list: collection("list"),
    set: collection("set"),
    map: collection("map"),
    tuple: (items) => new Type("tuple", { members: Object.fromEntries(asArray(items).map(asType).entries()) }),
    object: (attributes) => new Type("object", { members: mapValues(asObject(attributes), asType) }),
    optional: (type, fallback = null) => {
      const { kind, item, members } = asType(type);
      return new Type(kind, { item, members, fallback });
    },
  },
};

/**
 * How strictly a value is checked against its type. nomad-pack drops the unknown attributes of a default, and takes the
 * value in a variable file as it is written. In `vars` an unknown attribute is a misspelling, which must not go
 * unnoticed.
 */
export type Origin = "default" | "file" | "vars";

const PRIMITIVES = { string: asString, number: asNumber, bool: asBool };

/** `path` names the value in errors. */
export function convert(value: unknown, type: Type, origin: Origin, path: string, depth = 0): unknown {
  const next = deeper(depth);
  const { kind } = type;
  const named = <T>(work: () => T): T => {
    try {
      return work();
    } catch (error) {
      return fail(`${path} ${messageOf(error)}`);
    }
  };
  if (value === null || kind === "any") return value;
  if (kind === "string" || kind === "number" || kind === "bool") {
    const converted = named(() => PRIMITIVES[kind](value));
    return origin === "file" ? value : converted;
  }
  const alike = (items: unknown[]) =>
    type.item?.kind === "any" && origin !== "file" ? named(() => unify(items)) : items;

  if (kind === "map" || kind === "object") {
    const given = named(() => asObject(value));
    const entries = Object.entries(kind === "map" ? given : named(() => withAttributes(given, type, origin)));
    const items = alike(entries.map(([key, item]) => convert(item, type.of(key), origin, `${path}.${key}`, next)));
    return Object.fromEntries(entries.map(([key], index) => [key, items[index]]));
  }
  const given = named(() => asArray(value));
  const length = Object.keys(type.members).length;
  if (kind === "tuple" && given.length !== length) fail(`${path} must have ${length} items, but has ${given.length}`);
  const items = alike(given.map((item, index) => convert(item, type.of(index), origin, `${path}[${index}]`, next)));
  return kind === "set" && origin !== "file" ? asSet(items) : items;
}

function withAttributes(given: Bag, { members }: Type, origin: Origin): Bag {
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(members, name));
  if (unknown !== undefined && origin === "vars") {
    fail(`has the attribute "${unknown}", which its type lacks (it has ${Object.keys(members).join(", ") || "none"})`);
  }
  const declared = mapValues(members, ({ fallback }, name) => {
    const value = own(given, name);
    if (value === undefined && fallback === undefined && origin !== "file") fail(`lacks the attribute "${name}"`);
    return value ?? (fallback === undefined ? value : fallback);
  });
  return origin === "file" ? { ...given, ...declared } : declared;
}

/** The items of `list(any)` or `map(any)` all get one type: `["a", 1]` is `["a", "1"]`. */
function unify(items: unknown[]): unknown[] {
  const present = items.filter((item) => item !== null);
  const kinds = new Set(present.map(kindOf));
  if (present.every((item) => typeof item !== "object") && kinds.has("a string")) {
    return items.map((item) => (item === null ? item : asString(item)));
  }
  if (kinds.size > 1) fail(`must hold values of one type, but has ${[...kinds].join(" and ")}`);
  if (present.length < 2 || typeof present[0] !== "object") return items;

  // Values of one shape are unified place by place. Otherwise they become lists or maps, with one type throughout.
  const isOneShape =
    new Set(
      present.map((item) =>
        Object.keys(item as Bag)
          .sort()
          .join(),
      ),
    ).size === 1;
  const copies = items.map((item) => (Array.isArray(item) ? [...item] : isBag(item) ? { ...item } : item));
  const places = copies.flatMap((copy) => Object.keys(copy ?? {}).map((key) => ({ owner: copy as Bag, key })));
  for (const group of Map.groupBy(places, ({ key }) => isOneShape && key).values()) {
    const unified = unify(group.map(({ owner, key }) => owner[key]));
    for (const [index, { owner, key }] of group.entries()) owner[key] = unified[index];
  }
  return copies;
}

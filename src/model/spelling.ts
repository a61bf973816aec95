import { isSame, pair } from "./diff.ts";
import { type Field, type Fields, isKept, isPlainText, zeroOf } from "./field.ts";
import { asBag, asList, type Bag, isBag, isZero, mapValues, own } from "./value.ts";

/** The server's values, in the program's spelling and order wherever the meaning is the same. */
export function keepProgramSpelling(fields: Fields, wanted: Bag, live: Bag): Bag {
  return mapValues(fields, (field, key) => {
    if (field.traits.writeOnly) return undefined;
    if (isKept(field)) return wanted[key] ?? (field.traits.local ? live[key] : undefined);
    return spelledAsWanted(field, wanted[key], live[key]);
  });
}

function spelledAsWanted(field: Field, wanted: unknown, live: unknown): unknown {
  const { shape, meaning, computed } = field.traits;
  if (wanted === undefined || wanted === live || (computed && wanted === "")) return live;
  if (!meaning && !isZero(live)) {
    if (shape.kind === "object") return keepProgramSpelling(shape.fields, asBag(wanted), asBag(live));
    if (shape.kind === "map") {
      if (isPlainText(shape.item)) return live;
      return mapValues(asBag(live), (item, key) => spelledAsWanted(shape.item, own(asBag(wanted), key), item));
    }
    if (shape.kind === "list") {
      const [items, liveItems] = [asList(wanted), asList(live)];
      if (shape.form !== "set") return liveItems.map((item, index) => spelledAsWanted(shape.item, items[index], item));
      const { partners, strays } = pair(field, shape.item, liveItems, items);
      const others = liveItems.filter((_, index) => strays.has(index));
      // An item that replaced another takes its position too, and so keeps any secret mark.
      const placed = partners.flatMap((item, index) =>
        item === undefined ? others.splice(0, 1) : [spelledAsWanted(shape.item, items[index], item)],
      );
      return [...placed, ...others];
    }
  }
  if (!isSame(field, live, wanted)) return live;
  // Items that are only equal as a whole get the zero values that the server would have given them one by one.
  return shape.kind === "list" && !isZero(live) ? fill(field, wanted) : wanted;
}

/** The shortest inputs that describe a state: what a person would have written. */
export function minimal(fields: Fields, state: Bag, isNested = false): Bag {
  return mapValues(fields, (field, key) => {
    const { required, keepsZero, computed, deprecated, legacy } = field.traits;
    if (legacy || (computed && (isNested || deprecated))) return undefined;
    const value = state[key] ?? (required ? zeroOf(field) : undefined);
    if (value === undefined || (!required && !keepsZero && isSame(field, undefined, value))) return undefined;
    return minimalValue(field, value);
  });
}

function minimalValue({ traits: { shape } }: Field, value: unknown): unknown {
  if (shape.kind === "object" && isBag(value)) return minimal(shape.fields, value, true);
  if (shape.kind === "list") return asList(value).map((item) => minimalValue(shape.item, item));
  return value;
}

/** Gives every absent field its zero value, at any depth, as the SDKs promise for outputs. An enum has none. */
export function zeroFilled(fields: Fields, bag: Bag): Bag {
  return mapValues(fields, (field, key) =>
    fill(field, bag[key] ?? (field.traits.keepsZero || field.traits.enumerated ? undefined : zeroOf(field))),
  );
}

function fill({ traits: { shape } }: Field, value: unknown): unknown {
  if (shape.kind === "object" && isBag(value)) return zeroFilled(shape.fields, value);
  return shape.kind === "list" && Array.isArray(value) ? value.map((item) => fill(shape.item, item)) : value;
}

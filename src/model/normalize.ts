import { type Field, type Fields, isPlainText } from "./field.ts";
import { type Bag, isBag, mapValues } from "./value.ts";

/** Applies the conversions that the bridged providers allow: `8080` for a string, `"5"` or `"true"` for the reverse. */
export function coerce({ traits: { shape } }: Field, value: unknown): unknown {
  if (shape.kind === "string") return typeof value === "number" || typeof value === "boolean" ? String(value) : value;
  if (typeof value !== "string") return value;
  if (shape.kind === "boolean") return value === "true" || (value === "false" ? false : value || undefined);
  if (shape.kind !== "integer" && shape.kind !== "number") return value;
  return /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value || undefined;
}

/** What handlers see: declared properties only, with defaults filled in and no nulls. */
export function normalize(fields: Fields, bag: Bag): Bag {
  return mapValues(fields, (field, key) => {
    const value = normalizeValue(field, bag[key]);
    return value === undefined || value === "" ? (field.traits.default ?? value) : value;
  });
}

function normalizeValue(field: Field, value: unknown): unknown {
  const { shape } = field.traits;
  if (value === null || value === undefined) return undefined;
  if (shape.kind === "object" && isBag(value)) return normalize(shape.fields, value);
  if (shape.kind === "map" && isBag(value)) {
    // A map may hold a whole key/value store, so one that needs no change is not copied.
    if (isPlainText(shape.item) && Object.values(value).every((item) => typeof item === "string")) return value;
    return mapValues(value, (item, key) => (isDefaultsList(key, item) ? undefined : normalizeValue(shape.item, item)));
  }
  if (shape.kind === "list" && Array.isArray(value)) {
    // The bridged providers store a block with nothing set as null.
    const blank = shape.item.traits.shape.kind === "object" ? {} : undefined;
    return value.map((item) => normalizeValue(shape.item, item ?? blank)).filter((item) => item !== undefined);
  }
  return coerce(field, value);
}

/** The bridged providers put this list into every object of their inputs, maps included. */
export const isDefaultsList = (key: string, value: unknown): boolean => key === "__defaults" && Array.isArray(value);

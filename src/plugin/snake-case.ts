import type { Field, Fields } from "../model/field.ts";
import { type Bag, isBag, mapValues, own } from "../model/value.ts";
import { Secret } from "./secrets.ts";

/**
 * Python's SDK sends the keys of a dictionary in snake case when it is a function's argument or a provider's setting,
 * and the bridged providers take them as Terraform's names. The keys of maps are the user's own, and stay.
 */
export const withCamelCaseInside = (fields: Fields, bag: Bag): Bag =>
  mapValues(bag, (value, key) => respell(own(fields, key), value));

function respell(field: Field | undefined, value: unknown): unknown {
  const shape = field?.traits.shape;
  if (value instanceof Secret) return new Secret(respell(field, value.value));
  if (shape?.kind === "list" && Array.isArray(value)) return value.map((item) => respell(shape.item, item));
  if (shape?.kind !== "object" || !isBag(value)) return value;
  const declaredName = (key: string) => {
    const camel = key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
    return Object.hasOwn(shape.fields, camel) && !Object.hasOwn(value, camel) ? camel : key;
  };
  const entries = Object.entries(value).map(([key, item]) => [declaredName(key), item]);
  return withCamelCaseInside(shape.fields, Object.fromEntries(entries));
}

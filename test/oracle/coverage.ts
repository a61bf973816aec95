/** Holds declared fields against an object in which every field of the API is set. */
import { fromApi } from "../../src/model/api.ts";
import type { Field, Fields } from "../../src/model/field.ts";
import { canonicalJson } from "../../src/model/json.ts";
import { asBag, asList, type Bag, isBag, isZero, mapValues } from "../../src/model/value.ts";

const inner = (value: unknown): unknown => (Array.isArray(value) ? value[0] : value);

/** The API's fields that the declarations take no notice of. A block that is unread as a whole is named once. */
export function unread(fields: Fields, object: Bag): string[] {
  const read = () => canonicalJson(fromApi(fields, object));
  const whole = read();
  const within = (parent: Bag): string[] =>
    Object.entries(parent).flatMap(([key, value]) => {
      if (value === null) return [];
      delete parent[key];
      const isRead = read() !== whole;
      parent[key] = value;
      return isRead ? within(asBag(inner(value))).map((path) => `${key}.${path}`) : [key];
    });
  return within(object);
}

/** The declared fields that got no value from the object, as a misspelt one would not. */
export function unfilled(fields: Fields, values: Bag): string[] {
  return Object.entries(fields).flatMap(([key, field]) => {
    const [value, { local, default: fallback }] = [values[key], field.traits];
    if (local) return [];
    if (isZero(value) || (typeof value === "string" && value === fallback)) return [key];
    return inside(field, value).map((path) => `${key}.${path}`);
  });
}

function inside({ traits: { shape } }: Field, value: unknown): string[] {
  if (shape.kind === "list") return inside(shape.item, asList(value)[0]);
  if (shape.kind === "map") return inside(shape.item, Object.values(asBag(value))[0]);
  return shape.kind === "object" && isBag(value) ? unfilled(shape.fields, value) : [];
}

/** Inputs that set every field as the object has it. A field with choices gets its first. */
export function inputsFor(fields: Fields, object: Bag): Bag {
  const valid = ({ traits: { choices, shape } }: Field, value: unknown): unknown => {
    if (choices) return choices[0];
    if (shape.kind === "list") return asList(value).map((item) => valid(shape.item, item));
    return shape.kind === "object" ? within(shape.fields, asBag(value)) : value;
  };
  const within = (fields: Fields, values: Bag) => mapValues(values, (value, key) => valid(fields[key], value));
  return within(fields, fromApi(fields, object));
}

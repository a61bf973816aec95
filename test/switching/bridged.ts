/** Rewrites a resource's state as the bridged providers would have saved it. */

import { type PackageName, packages } from "../../src/cli/packages.ts";
import { formatDuration, parseDuration } from "../../src/model/duration.ts";
import { type Field, type Fields, zeroOf } from "../../src/model/field.ts";
import { additionsOf } from "../../src/model/package.ts";
import type { Resource } from "../../src/model/resource.ts";
import { isPublic } from "../../src/model/schema.ts";
import { asBag, asList, type Bag, isBag, mapValues } from "../../src/model/value.ts";
import { reveal, Secret } from "../../src/plugin/secrets.ts";
import type { Saved } from "../support/driver.ts";
import { QUIRKS } from "./quirks.ts";

export const BRIDGED_VERSIONS = { nomad: "2.6.1", consul: "3.15.1" };

export const resourceOf = (name: PackageName, type: string) =>
  (packages[name].resources as Resource<unknown>[]).find(({ name }) => name === type) as Resource<unknown>;

export const isPublished = (name: PackageName, type: string) => !additionsOf(packages[name]).members.includes(type);

/** The fields of an object, or of the objects in a list. */
export function fieldsOf({ traits: { shape } }: Field): Fields | undefined {
  return shape.kind === "object" ? shape.fields : shape.kind === "list" ? fieldsOf(shape.item) : undefined;
}

/** Inputs or outputs without what the published SDKs lack. */
export function published(name: PackageName, type: string, values: Bag, keep: string[] = []): Bag {
  const without = (value: unknown, [key, ...rest]: string[]): unknown => {
    if (Array.isArray(value)) return value.map((item) => without(item, [key, ...rest]));
    if (!isBag(value)) return value;
    return mapValues(value, (item, at) => (at !== key ? item : rest.length > 0 ? without(item, rest) : undefined));
  };
  const additions = (additionsOf(packages[name]).inputs[type] ?? []).filter((path) => !keep.includes(path));
  return asBag(additions.reduce<unknown>((bag, path) => without(bag, path.split(".")), values));
}

/** The inputs as the bridge's Check returns them: with defaults filled in, and a list of those in every object. */
function checked(fields: Fields, given: Bag): Bag {
  const defaults = mapValues(fields, ({ traits }, key) => (key in given ? undefined : traits.default));
  const values = mapValues(given, (value, key) => {
    const inner = fields[key] && fieldsOf(fields[key]);
    if (!inner) return isBag(value) ? { ...value, __defaults: [] } : value;
    return Array.isArray(value) ? value.map((item) => checked(inner, item)) : checked(inner, asBag(value));
  });
  return { ...defaults, ...values, __defaults: Object.keys(defaults) };
}

/** The outputs as a Terraform read gives them: zero values for what is unset, and none of the program's spelling. */
function asRead(fields: Fields, state: Bag): Bag {
  return mapValues(fields, (field, key) =>
    isPublic(field) ? valueAsRead(field, state[key] ?? zeroOf(field)) : undefined,
  );
}

function valueAsRead({ traits: { shape, meaning } }: Field, value: unknown): unknown {
  if (shape.kind === "object") return value === undefined ? null : asRead(shape.fields, asBag(value));
  if (shape.kind === "list") {
    const items = asList(value).map((item) => valueAsRead(shape.item, item));
    // Terraform orders a set by the hashes of its items.
    return shape.form === "set" ? items.toReversed() : items;
  }
  const isDuration = typeof value === "string" && meaning && meaning("60s") === meaning("1m");
  return isDuration ? formatDuration(parseDuration(value || "0") ?? 0n) : value;
}

/** With `isNamed` false, the program gives no name, and the one that the object has was generated. */
export function bridged(name: PackageName, type: string, saved: Saved, isNamed: boolean): Saved {
  const { inputs: inputFields, outputs: outputFields } = resourceOf(name, type);
  const fields = { ...inputFields, ...outputFields };
  const given = reveal(saved.inputs);
  const inputs = published(name, type, checked(inputFields, given));
  inputs.__defaults = [
    ...asList(inputs.__defaults).filter((key) => String(key) in inputs),
    ...(isNamed ? [] : ["name"]),
  ];

  const read = published(name, type, asRead(fields, reveal(saved.outputs)), Object.keys(outputFields ?? {}));
  const outputs = {
    ...read,
    ...QUIRKS[name][type]?.(read, given),
    id: saved.id,
    __meta: JSON.stringify({ schema_version: "0" }),
    ...(name === "nomad" && { __pulumi_raw_state_delta: { obj: { ps: { meta: { map: {} } }, renamed: {} } } }),
  };
  const marked = (bag: Bag) => mapValues(bag, (value, key) => (fields[key]?.traits.secret ? new Secret(value) : value));
  return { id: saved.id, inputs: marked(inputs), outputs: marked(outputs) };
}

/** The program that goes with `bridged`. */
export const programOf = (inputs: Bag, isNamed: boolean): Bag =>
  mapValues(inputs, (value, key) => (key === "name" && !isNamed ? undefined : value));

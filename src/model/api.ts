/** The mapping between declared fields and the JSON of the servers' APIs. */
import { isSame } from "./diff.ts";
import { type Field, type Fields, type Values, zeroOf } from "./field.ts";
import { asBag, asList, type Bag, contains, isBag, isZero, mapValues } from "./value.ts";

const INITIALISM =
  /(Acl|Ca|Cidr|Cpu|Csi|Dns|Grpc|Http|Id|Ip|Json|Jwks|Jwt|Mb|Oidc|Pkce|Sni|Tcp|Tls|Ttl|Udp|Uri|Url)(?=s?(?![a-z]))/g;

const derivedPaths: Record<string, string[]> = Object.create(null);

/** `jobId` is `JobID`, by Go's conventions, unless the field names itself. */
export function apiPath(key: string, { traits: { api } }: Field): string[] {
  if (api) return api.split(".");
  derivedPaths[key] ??= [capitalize(key).replace(INITIALISM, (word) => word.toUpperCase())];
  return derivedPaths[key];
}

export const capitalize = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** A request body. Local and unset fields are left out, since servers refuse empty fields that they do not know. */
export function toApi<F extends Fields>(fields: F, values: Partial<Values<F>>): Bag {
  const body: Bag = {};
  for (const [key, field] of Object.entries(fields)) {
    const { local, required, keepsZero, default: fallback } = field.traits;
    const value = asBag(values)[key];
    if (local || value === undefined) continue;
    const isAlwaysSent = required || keepsZero || !isZero(fallback);
    if (!isAlwaysSent && isZero(value)) continue;
    const mapped = valueToApi(field, value);
    if (mapped === undefined || (!isAlwaysSent && isBag(mapped) && isZero(mapped))) continue;
    place(body, apiPath(key, field), mapped);
  }
  return body;
}

function place(body: Bag, [step = "", ...rest]: string[], value: unknown): Bag {
  body[step] = rest.length === 0 ? value : place(asBag(body[step]), rest, value);
  return body;
}

function valueToApi({ traits: { shape, toApi: convert } }: Field, value: unknown): unknown {
  if (convert) return convert(value);
  if (shape.kind === "object") return toApi(shape.fields, asBag(value));
  if (shape.kind === "map") return mapValues(asBag(value), (item) => valueToApi(shape.item, item));
  if (shape.kind !== "list") return value;
  const items = asList(value).map((item) => valueToApi(shape.item, item));
  return shape.form === "single" ? items[0] : items;
}

/** Finds a key as Go's JSON decoder does: spelt exactly so, or else in any letter case. */
export function keyIn(object: Bag, name: string): string | undefined {
  if (Object.hasOwn(object, name)) return name;
  for (const key in object) if (key.length === name.length && key.toLowerCase() === name.toLowerCase()) return key;
  return undefined;
}

const valueUnder = (parent: unknown, name: string): unknown => asBag(parent)[keyIn(asBag(parent), name) ?? name];

/** The values in a server's object. A missing field gets the default or zero value; local fields are left out. */
export function fromApi<F extends Fields>(fields: F, object: object): Values<F>;
export function fromApi<F extends Fields>(fields: F, object: object | undefined): Values<F> | undefined;
export function fromApi(fields: Fields, object: object | undefined): Bag | undefined {
  if (object === undefined) return undefined;
  const values: Bag = {};
  for (const [key, field] of Object.entries(fields)) {
    const { local, keepsZero, default: fallback } = field.traits;
    if (local) continue;
    const found = apiPath(key, field).reduce<unknown>(valueUnder, object) ?? undefined;
    const value = found === undefined ? undefined : valueFromApi(field, found);
    // Go leaves out `false` and `0`, so only an empty string can stand for a default.
    const unset = field.traits.shape.kind === "string" ? (fallback ?? "") : zeroOf(field);
    values[key] = keepsZero ? value : value === undefined || value === "" ? unset : value;
  }
  return values;
}

function valueFromApi({ traits: { shape, fromApi: convert, keepsZero } }: Field, value: unknown): unknown {
  if (convert) return convert(value);
  switch (shape.kind) {
    case "object":
      return fromApi(shape.fields, asBag(value));
    case "map":
      return mapValues(asBag(value), (item) => valueFromApi(shape.item, item ?? zeroOf(shape.item)));
    case "list": {
      if (shape.form !== "single") return asList(value).map((item) => valueFromApi(shape.item, item));
      const block = valueFromApi(shape.item, value);
      return keepsZero || contains(value, isSetLeaf) || !isSame(shape.item, undefined, block) ? [block] : [];
    }
    case "string":
      return String(value);
    case "integer":
    case "number":
      return Number(value);
    default:
      return value;
  }
}

const isSetLeaf = (value: unknown): boolean => typeof value !== "object" && !isZero(value);

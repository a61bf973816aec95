/** The JSON of an entry, whose keys Consul takes in any case and in snake_case. */
import type { Path } from "../../model/path.ts";
import { asBag, type Bag, contains, isBag, isZero, mapValues } from "../../model/value.ts";
import { factsOf } from "./kinds.ts";
import type { Tenancy } from "./location.ts";

/** Gives `ExternalSNI`, `externalSni` and `external_sni` one spelling. */
export const fold = (key: string): string => key.toLowerCase().replaceAll("_", "");

export const valueAt = (bag: Bag, foldedKey: string): unknown =>
  Object.entries(bag).find(([key]) => fold(key) === foldedKey)?.[1];

/** The parts of the name that tells one source of intentions from another. */
export const sourceName = (source: Bag): unknown[] =>
  ["peer", "samenessgroup", "partition", "namespace", "name"].map((key) => valueAt(source, key) || "");

/** Maps of text, whose keys are the user's. */
export const TEXT_MAPS = new Set(["meta", "add", "set"]);
/** Data that Consul stores without looking into it. */
export const FREE_FORM = new Set(["config", "arguments"]);
/** Maps from the user's names to Consul's structures. */
export const NAMED_BLOCKS = new Set(["subsets", "failover"]);

export const LOCATION_KEYS = ["kind", "name", "namespace", "partition"] as const;
const ENVELOPE = new Set([...LOCATION_KEYS, "createindex", "modifyindex", "hash"]);

/** An entry without its location and Consul's bookkeeping. */
export function bodyOf(kind: string, entry: Bag): Bag {
  const isEnvelope = (key: string) => ENVELOPE.has(key) || (key === "status" && factsOf(kind)?.hasStatus);
  return mapValues(entry, (value, key) => (isEnvelope(fold(key)) ? undefined : value));
}

/** Drops each namespace and partition that only repeats the entry's own, as Consul Enterprise fills them in. */
export function relativeTo(home: Tenancy, body: Bag): Bag {
  // A reference into a peer does not inherit the entry's namespace and partition.
  const { namespace, partition }: Tenancy = valueAt(body, "peer") ? {} : home;
  return mapValues(body, (value, key) => {
    const name = fold(key);
    if (name === "namespace" || name === "partition") {
      return value === "" || value === ({ namespace, partition }[name] || "default") ? undefined : value;
    }
    if (TEXT_MAPS.has(name) || FREE_FORM.has(name)) return value;
    const inside = (item: unknown): unknown =>
      Array.isArray(item) ? item.map(inside) : isBag(item) ? relativeTo(home, item) : item;
    return NAMED_BLOCKS.has(name) && isBag(value) ? mapValues(value, inside) : inside(value);
  });
}

/** Adds to an update the live fields that others have set, and that neither the program nor the state has had. */
export function withUndeclared(wanted: Bag, live: Bag, recorded: unknown[]): { body: Bag; kept: Path[] } {
  const [body, kept]: [Bag, Path[]] = [{ ...wanted }, []];
  for (const [key, value] of Object.entries(live)) {
    const own = Object.keys(wanted).find((name) => fold(name) === fold(key));
    const earlier = recorded.map((each) => valueAt(asBag(each), fold(key)));
    if (own === undefined && !isBlank(value) && earlier.every(isBlank)) {
      body[key] = value;
      kept.push([key]);
    } else if (own !== undefined && isBag(wanted[own]) && isBag(value)) {
      const inner = withUndeclared(wanted[own], value, earlier);
      body[own] = inner.body;
      kept.push(...inner.kept.map((path) => [key, ...path]));
    }
  }
  return { body, kept };
}

const isBlank = (value: unknown): boolean => !contains(value, (item) => typeof item !== "object" && !isZero(item));

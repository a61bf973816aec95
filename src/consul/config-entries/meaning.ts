/** Compares the JSON of two entries as Consul would store them. */
import { formatDuration, parseDuration } from "../../model/duration.ts";
import { canonicalJson } from "../../model/json.ts";
import type { Path } from "../../model/path.ts";
import { asBag, type Bag, isBag, isZero, mapValues, own } from "../../model/value.ts";
import { bodyOf, FREE_FORM, fold, NAMED_BLOCKS, relativeTo, sourceName, TEXT_MAPS } from "./body.ts";
import { factsOf } from "./kinds.ts";
import type { Location } from "./location.ts";

/** Consul keeps a split's weight as a 32-bit float, rounded to hundredths. */
export const roundWeight = (weight: number): number => Math.round(Math.fround(Math.fround(weight) * 100)) / 100;

/** The fields that Consul fills in or computes, by kind and folded path. `true` stands for any value. */
const FILLED_IN: Record<string, string | true> = {
  "service-intentions sources.type": "consul",
  "service-intentions sources.precedence": true,
  "service-intentions sources.legacyid": true,
  "service-intentions sources.legacymeta": true,
  "service-intentions sources.legacycreatetime": true,
  "service-intentions sources.legacyupdatetime": true,
  "ingress-gateway listeners.protocol": "tcp",
  "api-gateway listeners.tls.certificates.kind": "inline-certificate",
  "http-route parents.kind": "api-gateway",
  "http-route rules.services.weight": "1",
  "tcp-route parents.kind": "api-gateway",
  "jwt-provider clockskewseconds": "30",
};

/** The fields in which 0 or false differs from unset, by kind and folded path. */
const KEEPS_ZERO =
  /(\.limits|^api-gateway defaults)\.max\w+$|\.(\w*consecutive\w+|maxejectionpercent)$|extauthz\.enabled$|^rate-limit config\.\w+rate$/;
const ALIASES: Record<string, string> = { peername: "peer" };

/** One of Consul's structures: each field's meaning and spelling, under its folded key. */
class Block extends Map<string, { key: string; value: unknown }> {}

interface Reading {
  kind: string;
  /** Takes a `false` or `0` as different from leaving the field out. */
  isLiteral: boolean;
}

function meaningOf(value: unknown, trail: string[], reading: Reading): unknown {
  const field = trail.at(-1) ?? "";
  if (value === null || value === undefined) return undefined;
  if (FREE_FORM.has(field) && reading.kind !== "rate-limit") return isZero(value) ? undefined : unwrapped(value);
  if (Array.isArray(value)) {
    const items = value.map((item) => meaningOf(item, trail, reading) ?? (isBag(item) ? new Block() : item));
    if (reading.kind === "service-intentions" && trail.join() === "sources") return bySource(value, items);
    return items.length > 0 ? items : undefined;
  }
  if (!isBag(value)) return scalar(value, trail, reading);
  if (isZero(value)) return undefined;
  if (TEXT_MAPS.has(field)) return mapValues(value, (item) => (isBag(item) ? item : String(item ?? "")));
  if (NAMED_BLOCKS.has(field)) {
    return mapValues(value, (item) => meaningOf(item, [...trail, "*"], reading) ?? new Block());
  }
  const block = new Block();
  for (const [key, item] of Object.entries(value)) {
    const name = own(ALIASES, fold(key)) ?? fold(key);
    const meaning = meaningOf(item, [...trail, name], reading);
    const filled = own(FILLED_IN, `${reading.kind} ${[...trail, name].join(".")}`);
    if (meaning !== undefined && filled !== true && filled !== meaning) block.set(name, { key, value: meaning });
  }
  const isDefault = reading.kind === "http-route" && trail.join(".") === "rules.matches.path" && isAnyPath(block);
  return block.size > 0 && !isDefault ? block : undefined;
}

/** Consul replaces a route's path that has no `Match` by the prefix `/`. */
const isAnyPath = (path: Block): boolean =>
  !path.has("match") || (path.get("match")?.value === "prefix" && path.get("value")?.value === "/");

/** Consul converts between text, numbers and booleans as a field needs, so all of them are compared as text. */
function scalar(value: unknown, trail: string[], { kind, isLiteral }: Reading): string | undefined {
  const field = trail.at(-1) ?? "";
  const text = String(value);
  if (/(timeout|interval|ttl|time|duration)$/.test(field)) {
    const nanoseconds = /^\d+$/.test(text) ? BigInt(text) : parseDuration(text);
    if (nanoseconds !== undefined) return nanoseconds || isLiteral ? formatDuration(nanoseconds) : undefined;
  }
  if (value === "" || (!value && !isLiteral && !KEEPS_ZERO.test(`${kind} ${trail.join(".")}`))) return undefined;
  if (field === "protocol") return text.toLowerCase();
  if (field === "methods" || field === "method") return text.toUpperCase();
  return kind === "service-splitter" && field === "weight" ? String(roundWeight(Number(text))) : text;
}

/** In free-form data Consul replaces a value that is a list of one by its item, since HCL writes blocks that way. */
export function unwrapped(value: unknown): unknown {
  const within = (item: unknown): unknown =>
    Array.isArray(item) ? item.map(within) : isBag(item) ? mapValues(item, unwrapped) : item;
  return Array.isArray(value) && value.length === 1 ? unwrapped(value[0]) : within(value);
}

/** Consul sorts the sources of intentions by precedence, so they are told apart by name instead of position. */
function bySource(sources: unknown[], meanings: unknown[]): Bag {
  const byName = new Map<string, unknown>();
  for (const [index, source] of sources.entries()) {
    const name = sourceName(asBag(source)).filter(Boolean).join("/");
    byName.set(byName.has(name) ? `${name} ${index}` : name, meanings[index]);
  }
  return Object.fromEntries(byName);
}

function compare(before: unknown, after: unknown, path: Path): Path[] {
  if (before instanceof Block || after instanceof Block) {
    if (Array.isArray(before) || Array.isArray(after)) return compare([before].flat(), [after].flat(), path);
    if (!(before instanceof Block && after instanceof Block)) return [path];
    return [...new Map([...before, ...after])].flatMap(([name, { key }]) =>
      compare(before.get(name)?.value, after.get(name)?.value, [...path, key]),
    );
  }
  if (Array.isArray(before) && Array.isArray(after)) {
    const longer = before.length > after.length ? before : after;
    return longer.flatMap((_, index) => compare(before[index], after[index], [...path, index]));
  }
  if (isBag(before) && isBag(after)) {
    const keys = Object.keys({ ...before, ...after });
    return keys.flatMap((key) => compare(own(before, key), own(after, key), [...path, key]));
  }
  if (before === undefined || after === undefined) return before === after ? [] : [path];
  return canonicalJson(before) === canonicalJson(after) ? [] : [path];
}

function differing(location: Location, before: Bag, after: Bag, isLiteral: boolean): Path[] {
  const { kind } = location;
  const read = (entry: Bag) =>
    meaningOf(relativeTo(location, bodyOf(kind, entry)), [], { kind, isLiteral }) ?? new Block();
  return compare(read(before), read(after), []);
}

/** The fields in which two entries differ, apart from what Consul adds, re-sorts or respells. */
export const differences = (location: Location, before: Bag, after: Bag): Path[] =>
  differing(location, before, after, false);

/**
 * Whether the program's new text could differ in meaning from its last one. Neither text went through Consul, so every
 * difference counts that a newer Consul might care about: a `false` in a new field, or the case of a key in a new kind.
 */
export const isEdited = (location: Location, before: Bag, after: Bag): boolean =>
  factsOf(location.kind)
    ? differing(location, before, after, true).length > 0
    : canonicalJson(before) !== canonicalJson(after);

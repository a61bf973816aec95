/** A key as a program declares it, as Consul stores it, and what may be written as one. */

import { type Scope, tenantOf } from "../client/scope.ts";

export interface Entry {
  value: string;
  /** Without `flags`, the key keeps the flags that it has. */
  flags?: number;
}

/** Entries by their whole key. */
export type Entries = Map<string, Entry>;

export interface Stored {
  Key: string;
  /** The value in base64. */
  Value: string | null;
  Flags: number | bigint;
  CreateIndex: number | bigint;
  ModifyIndex: number | bigint;
}

export type Store = Map<string, Stored>;

/** Consul's default for both `kv_max_value_size` and `txn_max_req_len`. */
export const DEFAULT_MAX_BYTES = 512 * 1024;
const MAX_FLAGS = 2n ** 64n - 1n;
const NAMED_AT_MOST = 10;

export const bytesOf = ({ Value }: Pick<Stored, "Value">): Buffer => Buffer.from(Value ?? "", "base64");
export const textOf = (stored: Stored): string => bytesOf(stored).toString();
export const entryOf = (stored: Stored) => ({ value: textOf(stored), flags: Number(stored.Flags) });

export const matches = (stored: Stored | undefined, { value, flags }: Entry): boolean =>
  stored !== undefined && (flags === undefined || flags === Number(stored.Flags)) && value === textOf(stored);

/** A program can only approximate bytes that are not UTF-8, and flags past 2^53. Unchanged ones stay exact. */
export function contentFor({ value, flags }: Entry, stored: Stored | undefined): Pick<Stored, "Value" | "Flags"> {
  const keepsFlags = flags === undefined || flags === Number(stored?.Flags);
  return {
    Value: stored && value === textOf(stored) ? stored.Value : Buffer.from(value).toString("base64"),
    Flags: keepsFlags ? (stored?.Flags ?? 0) : exactFlags(flags),
  };
}

function exactFlags(flags: number): number | bigint {
  if (Number.isSafeInteger(flags)) return flags;
  return flags > MAX_FLAGS ? MAX_FLAGS : BigInt(flags);
}

export const mayBeApproximate = ({ value, flags = 0 }: Entry): boolean =>
  value.includes("\uFFFD") || !Number.isSafeInteger(flags);

export const flagsProblem = (flags: number) =>
  flags < 0 || flags > Number(MAX_FLAGS) ? "must be between 0 and 2^64 - 1" : undefined;

/** Consul's own clients read `/a` as `a`. */
export const withoutLeadingSlash = (key: string): string => key.replace(/^\/+/, "");

/** Names keys for `context.ownership`. */
export function keyNamesIn(scope: Scope): (key: string) => string {
  const tenant = `key ${tenantOf(scope)}/`;
  return (key) => tenant + key;
}

/** The keys of one transaction share their create index, so there are few. */
export const createIndexesOf = (keys: Iterable<Stored>): string[] => [
  ...new Set(Array.from(keys, ({ CreateIndex }) => String(CreateIndex))),
];

/** The first few keys, for a message. */
export function naming(keys: string[]): string {
  const named = keys.slice(0, NAMED_AT_MOST).map((key) => JSON.stringify(key));
  const more = keys.length - named.length;
  return named.join(", ") + (more > 0 ? ` and ${more.toLocaleString("en")} more` : "");
}

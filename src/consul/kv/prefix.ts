/** The two forms in which a KeyPrefix holds its keys, and what it means to own a prefix. */
import { AlreadyExists } from "../../model/ownership.ts";
import { mapValues, own, setOwn } from "../../model/value.ts";
import type { ConsulClient } from "../client/client.ts";
import type { Scope } from "../client/scope.ts";
import type { Stored } from "./entry.ts";
import { type Entries, entryOf, keyNamesIn, type Store, textOf } from "./entry.ts";
import { proveReadable, readTree } from "./read.ts";
import type { KvContext, Transition } from "./sync.ts";
import { sendWrites } from "./write.ts";

export interface Prefix extends Scope {
  pathPrefix: string;
  subkeys?: Record<string, string>;
  subkeyCollection?: { path: string; value: string; flags: number }[];
  cas?: boolean;
}

export function entriesOf({ pathPrefix, subkeys = {}, subkeyCollection = [] }: Prefix): Entries {
  const entries: Entries = new Map();
  for (const path in subkeys) entries.set(pathPrefix + path, { value: subkeys[path] ?? "" });
  for (const entry of subkeyCollection) entries.set(pathPrefix + entry.path, entry);
  return entries;
}

/** The keys of `entriesOf`, at a fraction of its cost. */
export function keysOf({ pathPrefix, subkeys = {}, subkeyCollection = [] }: Prefix): string[] {
  const listed = subkeyCollection.map(({ path }) => path).filter((path) => !Object.hasOwn(subkeys, path));
  return [...Object.keys(subkeys), ...new Set(listed)].map((path) => pathPrefix + path);
}

/** Pulumi 3.277 takes quadratic time in the size of a map, but not of a list. */
const LARGEST_MAP = 1000;

/**
 * Live keys in the form that the program chose. Any other key goes into `subkeys`, but an import lists those that have
 * flags, and those of a large prefix.
 */
export function contentsOf(live: Store, known: Prefix, isImport: boolean) {
  const isBetterListed = (path: string, { Flags }: Stored) =>
    (Flags || live.size > LARGEST_MAP) && own(known.subkeys ?? {}, path) === undefined;
  const listed = new Set(known.subkeyCollection?.map(({ path }) => path));
  const subkeys: Record<string, string> = {};
  const subkeyCollection: Prefix["subkeyCollection"] = [];
  for (const [key, stored] of live) {
    const path = key.slice(known.pathPrefix.length);
    if (listed.has(path) || (isImport && isBetterListed(path, stored))) {
      subkeyCollection.push({ path, ...entryOf(stored) });
      const overridden = own(known.subkeys ?? {}, path);
      if (overridden !== undefined) setOwn(subkeys, path, overridden);
    } else {
      setOwn(subkeys, path, textOf(stored));
    }
  }
  return { subkeys, subkeyCollection };
}

/** The prefix `shop` also matches the keys in `shop-two/`. That folder is someone else's, unless a recorded key is in it. */
export function withoutOtherFolders(live: Store, prefix: string, recorded: string[]): Store {
  if (prefix === "" || prefix.endsWith("/")) return live;
  const folderOf = (key: string) => /^[^/]+\//.exec(key.slice(prefix.length))?.[0];
  const folders = new Set([undefined, ...recorded.map(folderOf)]);
  return new Map([...live].filter(([key]) => folders.has(folderOf(key))));
}

/** The old contents, but the new ones for the keys that an interrupted write reached. */
export function partlyWritten(old: Prefix | undefined, wanted: Prefix, applied: Set<string>) {
  const part = (prefix: Prefix | undefined, isApplied: boolean) => {
    const isTaken = (path: string) => applied.has(wanted.pathPrefix + path) === isApplied;
    return {
      subkeys: mapValues(prefix?.subkeys ?? {}, (value, path) => (isTaken(path) ? value : undefined)),
      listed: prefix?.subkeyCollection?.filter(({ path }) => isTaken(path)) ?? [],
    };
  };
  const [before, after] = [part(old, false), part(wanted, true)];
  return { subkeys: { ...before.subkeys, ...after.subkeys }, subkeyCollection: [...before.listed, ...after.listed] };
}

export function transitionOf(consul: ConsulClient, old: Prefix | undefined, prefix: Prefix): Transition {
  const [recorded, wanted] = [entriesOf(old ?? { pathPrefix: "" }), entriesOf(prefix)];
  return {
    cas: prefix.cas,
    recorded,
    wanted,
    removed: [...recorded.keys()].filter((key) => !wanted.has(key)),
    importId: () => prefix.pathPrefix || "/",
    read: old ? undefined : () => readTree(consul, prefix.pathPrefix),
    needsEmpty: !old,
    ownsIfEqual: old !== undefined,
  };
}

/**
 * Two stacks can find a prefix empty at the same moment, and have no key in common for check-and-set to refuse. The
 * stack whose first transaction came second undoes it.
 */
export async function yieldIfSecond(
  consul: ConsulClient,
  prefix: string,
  written: Stored[],
  before: Store,
  context: KvContext,
) {
  const [first] = written;
  const nameOf = keyNamesIn(consul.scope);
  const isRival = ({ Key, CreateIndex }: Stored) =>
    first && !before.has(Key) && CreateIndex < first.ModifyIndex && !context.ownership.keeperOf(nameOf(Key));
  const tree = [...(await readTree(consul, prefix)).values()];
  if (tree.some(isRival)) await context.ownership.awaitClaims();
  if (!tree.some(isRival)) return;
  const made = written.filter(({ Key }) => !before.has(Key));
  await sendWrites(
    consul,
    made.map(({ Key, ModifyIndex }) => ({ Verb: "delete-cas", Key, Index: ModifyIndex })),
    false,
  );
  throw new AlreadyExists(`someone else has just written under "${prefix}"`);
}

/** All keys under a prefix, or an error where the token cannot tell whether there are any. */
export async function readPrefix(consul: ConsulClient, prefix: string, expected: string[] = []): Promise<Store> {
  const live = await readTree(consul, prefix, expected);
  if (live.size === 0 && expected.length === 0) await proveReadable(consul, prefix);
  return live;
}

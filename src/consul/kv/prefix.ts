/** The two forms in which a KeyPrefix holds its keys, and what it means to own a prefix. */
import { mapValues, own } from "../../model/value.ts";
import type { ConsulClient } from "../client/client.ts";
import type { Scope } from "../client/scope.ts";
import { type Entries, entryOf, matches, naming, type Store, textOf } from "./entry.ts";
import { heldInside, type KvContext, runOf } from "./owners.ts";
import { keyPath, listKeys, proveReadable, readTree } from "./read.ts";
import { removing, sync } from "./sync.ts";
import { sendWrites, type Write } from "./write.ts";

export interface Prefix extends Scope {
  pathPrefix: string;
  subkeys?: Record<string, string>;
  subkeyCollection?: { path: string; value: string; flags: number }[];
  adopt?: boolean;
  cas?: boolean;
}

export function entriesOf({ pathPrefix, subkeys = {}, subkeyCollection = [] }: Prefix): Entries {
  const entries: Entries = new Map();
  for (const [path, value] of Object.entries(subkeys)) entries.set(pathPrefix + path, { value });
  for (const entry of subkeyCollection) entries.set(pathPrefix + entry.path, entry);
  return entries;
}

/** Live keys in the form that the program chose. Any other key goes into `subkeys`, unless its flags are wanted. */
export function contentsOf(live: Store, known: Prefix, withFlags: boolean) {
  const listed = new Set(known.subkeyCollection?.map(({ path }) => path));
  const subkeys: [string, string][] = [];
  const subkeyCollection: Prefix["subkeyCollection"] = [];
  for (const [key, stored] of live) {
    const path = key.slice(known.pathPrefix.length);
    if (listed.has(path) || (withFlags && stored.Flags)) {
      subkeyCollection.push({ path, ...entryOf(stored) });
      const overridden = own(known.subkeys ?? {}, path);
      if (overridden !== undefined) subkeys.push([path, overridden]);
    } else {
      subkeys.push([path, textOf(stored)]);
    }
  }
  return { subkeys: Object.fromEntries(subkeys), subkeyCollection };
}

/** The old contents, but the new ones for the keys that an interrupted write reached. */
export function partWay(old: Prefix | undefined, wanted: Prefix, applied: Set<string>) {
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

/**
 * Reads the prefix that a new resource is about to own. Without `adopt` it may hold only keys of the prefix that the
 * resource is leaving, and keys that are already as wanted, as after a rename or a write that was cut short.
 */
export async function takePrefix(consul: ConsulClient, prefix: Prefix, wanted: Entries, context: KvContext) {
  const live = await readTree(consul, prefix.pathPrefix);
  const former = runOf(consul).formerPrefixes.get(context.urn);
  const others = [...live.keys()].filter((key) => former === undefined || !key.startsWith(former));
  const isAsWanted = (key: string, entry = wanted.get(key)) => entry && matches(live.get(key), entry);
  const foreign = others.filter((key) => !isAsWanted(key));
  if (foreign.length > 0 && !prefix.adopt) {
    throw new Error(
      `"${prefix.pathPrefix}" already holds ${naming(foreign)}. ` +
        "Bring the prefix in with `pulumi import`, or set adopt to take it over.",
    );
  }
  const strays = foreign.filter((key) => !wanted.has(key));
  if (strays.length > 0) {
    context.log.warn(`Not in the program, so an update after a refresh will delete them: ${naming(strays)}.`);
  }
  return live;
}

/** Deletes every key under the prefix that is no other resource's; with `cas`, only the recorded ones. */
export async function clearPrefix(consul: ConsulClient, old: Prefix, context: KvContext): Promise<void> {
  const { pathPrefix, cas } = old;
  const recorded = entriesOf(old);
  const isHeld = heldInside(context, old, pathPrefix);
  if (cas) {
    const removed = [...recorded.keys()].filter((key) => !isHeld(key));
    return sync(consul, { scope: old, cas, recorded, wanted: new Map(), removed }, context);
  }
  // A recorded key is deleted even if the token cannot list it, so that a refusal is heard.
  const keys = [...new Set([...(await listKeys(consul, pathPrefix)), ...recorded.keys()])];
  const free = keys.filter((key) => !isHeld(key));
  return removing(consul, old, free, context, async (unclaimed) => {
    if (unclaimed.length === keys.length) return consul.delete(keyPath(pathPrefix), { query: { recurse: true } });
    const deletes = unclaimed.map((Key): Write => ({ Verb: "delete", Key }));
    return sendWrites(consul, deletes);
  });
}

/** All keys under a prefix, or an error where the token cannot tell whether there are any. */
export async function readPrefix(consul: ConsulClient, prefix: string, expected: string[] = []): Promise<Store> {
  const live = await readTree(consul, prefix, expected);
  if (live.size === 0 && expected.length === 0) await proveReadable(consul, prefix);
  return live;
}

/** What Keys and KeyPrefix share before anything is written: fields, checks, and the log of a change. */

import { isUnreachable } from "../../http/path.ts";
import type { Log } from "../../model/context.ts";
import * as f from "../../model/fields.ts";
import type { ConsulClient } from "../client/client.ts";
import {
  bytesOf,
  contentFor,
  DEFAULT_MAX_BYTES,
  type Entries,
  entryOf,
  flagsProblem,
  mayBeApproximate,
  naming,
} from "./entry.ts";
import { readKeys } from "./read.ts";
import type { KvContext, Transition } from "./sync.ts";
import { changedKeys, plan } from "./sync.ts";

export const flags = f
  .integer("A number that Consul stores with the key, for applications to interpret.")
  .default(0)
  .validate(flagsProblem);

export const cas = f
  .boolean("Fails instead of overwriting or deleting a key that has changed since it was last written or refreshed.")
  .local();

export const UNREACHABLE = 'a key cannot start with "/", or have "//", or "." or ".." as a segment';

/** `listed` holds the entries that come from a list, where a key can be given twice. */
export function entryProblems(entries: Entries, listed: { path: string; value?: string; flags: number }[], log: Log) {
  const keys = [...entries.keys()];
  const large = keys.filter((key) => Buffer.byteLength(entries.get(key)?.value ?? "") > DEFAULT_MAX_BYTES);
  if (large.length > 0) {
    log.warn(
      `Consul refuses values over ${DEFAULT_MAX_BYTES} bytes unless kv_max_value_size is raised: ${naming(large)}.`,
    );
  }
  const last = new Map(listed.map((entry) => [entry.path, entry]));
  const contested = listed.filter(
    ({ path, value = "", flags }) => value !== (last.get(path)?.value ?? "") || flags !== last.get(path)?.flags,
  );
  const unreachable = keys.filter(isUnreachable);
  return [
    entries.has("") && "a key cannot be empty",
    unreachable.length > 0 && `${UNREACHABLE}: ${naming(unreachable)}`,
    contested.length > 0 &&
      `a path is given twice, with different contents: ${naming(contested.map(({ path }) => path))}`,
  ];
}

/** A diff shows only positions in a list, so the keys are named beside it. */
export function logChanges({ recorded, wanted, removed }: Transition, log: Log): void {
  const changed = changedKeys(recorded, wanted);
  if (changed.length > 0) log.info(`Writes ${naming(changed)}.`);
  if (removed.length > 0) log.info(`Deletes ${naming(removed)}.`);
}

/** Warns of the keys that are in the way. A failed read is ignored: their namespace or cluster may not exist yet. */
export async function warnOfKeysInTheWay(
  consul: ConsulClient,
  transition: Transition,
  context: KvContext,
): Promise<void> {
  const adds = transition.needsEmpty || [...transition.wanted.keys()].some((key) => !transition.recorded.has(key));
  if (adds && context.isReachable) await plan(consul, { ...transition, removed: [] }, context).catch(() => undefined);
}

/** Fails a replacement that would copy a program's approximation of a key. */
export async function refuseInexactMove(consul: ConsulClient, recorded: Entries, wanted: Entries): Promise<void> {
  const copies = new Set([...wanted.values()].filter(mayBeApproximate).map(({ value }) => value));
  const suspects = [...recorded].filter(([, entry]) => mayBeApproximate(entry) && copies.has(entry.value));
  const live = await readKeys(
    consul,
    suspects.map(([key]) => key),
  );
  const inexact = [...live.values()].filter((stored) => {
    const copy = contentFor(entryOf(stored), undefined);
    return !bytesOf(copy).equals(bytesOf(stored)) || BigInt(copy.Flags) !== BigInt(stored.Flags);
  });
  if (inexact.length === 0) return;
  throw new Error(
    "a program cannot hold bytes that are not UTF-8, or flags past 2^53, so a move would corrupt " +
      `${naming(inexact.map(({ Key }) => Key))}. Copy the keys with \`consul kv export\` and import their new place.`,
  );
}

/** Brings keys from their recorded state to the wanted one. Only the resource's own keys that differ are written. */

import type { ResourceContext } from "../../model/context.ts";
import { AlreadyExists } from "../../model/ownership.ts";
import type { ConsulClient } from "../client/client.ts";
import {
  contentFor,
  createIndexesOf,
  type Entries,
  type Entry,
  keyNamesIn,
  matches,
  mayBeApproximate,
  naming,
  type Store,
  type Stored,
} from "./entry.ts";
import { readKeys } from "./read.ts";
import { conflict, Stale, sendWrites, type Write } from "./write.ts";

export type KvContext = ResourceContext<ConsulClient, unknown>;

export interface Transition {
  cas?: boolean;
  recorded: Entries;
  wanted: Entries;
  /** The recorded keys to delete. Other keys that are no longer wanted only leave the state. */
  removed: string[];
  /** The keys that already existed with the wanted contents, and so still belong to whoever created them. */
  borrowed?: Set<string>;
  /** The keys that may be borrowed, since the resource would never delete them. */
  borrowable?: Set<string>;
  /** A key that is already as wanted counts as the resource's own, since a killed update leaves such keys. */
  ownsIfEqual?: boolean;
  importId(keys: string[]): string;
  /** Reads at least the keys that are about to change. */
  read?(keys: string[]): Promise<Store>;
  /** For a new prefix: every key that `read` gives is in the way, and not only the wanted ones. */
  needsEmpty?: boolean;
}

export const changedKeys = (recorded: Entries, wanted: Entries): string[] =>
  [...wanted.keys()].filter((key) => !isSameEntry(recorded.get(key), wanted.get(key)));

const isSameEntry = (a?: Entry, b?: Entry) => a?.value === b?.value && (a?.flags ?? 0) === (b?.flags ?? 0);

/** Reads the keys, refuses those that are someone else's, and gives the writes. A preview warns instead of refusing. */
export async function plan(consul: ConsulClient, transition: Transition, { ownership, isUnfinished, log }: KvContext) {
  const { wanted, borrowed = new Set(), borrowable, read = (keys) => readKeys(consul, keys) } = transition;
  const nameOf = keyNamesIn(consul.scope);
  // The state of a write that failed may list keys that it never reached.
  const edited = isUnfinished ? [...wanted.keys()] : changedKeys(transition.recorded, wanted);
  const changed = new Set([...edited, ...[...borrowed].filter((key) => wanted.has(key) && !borrowable?.has(key))]);
  const leaving = new Set(transition.removed.filter((key) => !borrowed.has(key)));
  const live = await read([...(ownership.createIndexes ? changed : wanted.keys()), ...leaving]);

  const isMadeHere = ({ CreateIndex }: Stored) => ownership.isRecorded(String(CreateIndex));
  const recorded = isUnfinished ? reached(transition.recorded, live, isMadeHere) : transition.recorded;
  const isEqual = (key: string, entry = wanted.get(key)) => entry !== undefined && matches(live.get(key), entry);
  const wasWritten = (key: string) => isUnfinished && ownership.createIndexes?.has(`${live.get(key)?.CreateIndex}`);
  const describe = (keys: string[]) => ({ what: naming(keys), importId: transition.importId(keys) });
  const inspect = (key: string) => ({
    createIndex: String(live.get(key)?.CreateIndex),
    isFree: wasWritten(key) || (transition.ownsIfEqual && isEqual(key)),
  });
  const inQuestion = [...live.keys()].filter((key) => changed.has(key) || leaving.has(key) || transition.needsEmpty);
  const parts = await ownership.plan({
    needsEmpty: transition.needsEmpty,
    recorded: new Set(
      inQuestion.filter((key) => !borrowed.has(key) && (recorded.has(key) || (leaving.has(key) && !isUnfinished))),
    ),
    wanted,
    live: new Set(inQuestion),
    namesOf: (key) => [nameOf(key)],
    isBorrowable: (key) => Boolean(borrowable?.has(key)) && isEqual(key) && !wasWritten(key),
    inspect,
    describe,
  });
  if (parts.claimedByOthers.length > 0)
    log.info(`Kept in Consul for another resource of this stack: ${naming(parts.claimedByOthers)}.`);

  const writes = [...changed, ...parts.removed].flatMap(
    (key) => writeFor(key, { ...transition, recorded }, live) ?? [],
  );
  const storedAt = (keys: string[]) => keys.flatMap((key) => live.get(key) ?? []);
  const isRecreated = (stored: Stored) => recorded.has(stored.Key) && !borrowed.has(stored.Key) && !isMadeHere(stored);
  const recreated = isUnfinished ? [] : storedAt(writes.map(({ Key }) => Key)).filter(isRecreated);
  if (recreated.length > 0) ownership.reportRecreated(naming(recreated.map(({ Key }) => Key)));

  const isStale = ({ Key }: Write, was = recorded.get(Key)) => was && !matches(live.get(Key), was);
  const stale = transition.cas ? writes.filter((write) => isStale(write)) : [];
  if (stale.length > 0) throw new Error(`cas is set, and ${conflict(stale.map(({ Key }) => Key))}`);

  const stillBorrowed = new Set(
    [...borrowed].filter((key) => wanted.has(key) && !changed.has(key)).concat(parts.borrowed),
  );
  const isNew = (key: string) => !recorded.has(key) || borrowed.has(key) || isUnfinished || !ownership.createIndexes;
  const taken = [...wanted.keys()].filter((key) => isNew(key) && !stillBorrowed.has(key));
  return { writes, live, borrowed: [...stillBorrowed], createIndexes: createIndexesOf(storedAt(taken)) };
}

/** The recorded keys that a failed write did reach. The reply with a key's index may have been lost. */
const reached = (recorded: Entries, live: Store, isMadeHere: (stored: Stored) => boolean): Entries =>
  new Map(
    [...recorded].filter(([key, entry]) => {
      const stored = live.get(key);
      return stored && (isMadeHere(stored) || matches(stored, entry));
    }),
  );

/** What the state records about the owners of the keys after a write. */
export interface Held {
  createIndex: string[];
  borrowed: string[];
}

export interface Hooks {
  /** Is called with the keys that may have changed, when the remaining writes have failed. */
  onInterrupted?(sent: Set<string>, held: Held): void;
  /** Is called once the first transaction has been applied, with the keys that existed before. */
  afterFirst?(written: Stored[], before: Store): Promise<void>;
}

export async function sync(consul: ConsulClient, transition: Transition & Hooks, context: KvContext): Promise<Held> {
  const { log, ownership } = context;
  const { writes, live, borrowed, createIndexes } = await plan(consul, transition, context);
  const isInvented = ({ Key }: Write, entry = transition.wanted.get(Key)) =>
    entry && !live.has(Key) && mayBeApproximate(entry);
  const invented = writes.filter((write) => isInvented(write)).map(({ Key }) => Key);
  if (invented.length > 0) {
    log.warn(`U+FFFD or flags past 2^53 may stand for something else, and are written as given: ${naming(invented)}.`);
  }

  const indexes = new Set([...(ownership.createIndexes ?? []), ...createIndexes]);
  const sent = new Set<string>();
  let applied = 0;
  try {
    await sendWrites(consul, writes, !transition.cas, {
      onSent: (batch) => batch.forEach(({ Key }) => void sent.add(Key)),
      onRefused: (batch) => batch.forEach(({ Key }) => void sent.delete(Key)),
      async onApplied(batch, stored) {
        for (const index of createIndexesOf(stored)) indexes.add(index);
        if (applied === 0) await transition.afterFirst?.(stored, live);
        applied += batch.length;
        if (applied >= 5000) log.status(`wrote ${Math.floor(applied / 5000) * 5000} of ${writes.length} keys`);
      },
    });
  } catch (error) {
    // A create that has written nothing starts again, and then fails with the usual message.
    if (error instanceof Stale && sent.size === 0 && !context.declared) throw new AlreadyExists(error.message);
    if (sent.size > 0 && !(error instanceof AlreadyExists))
      transition.onInterrupted?.(sent, { createIndex: [...indexes], borrowed });
    throw error;
  }
  return { createIndex: [...indexes], borrowed };
}

function writeFor(Key: string, { recorded, wanted, cas }: Transition, live: Store): Write | undefined {
  const [stored, declared] = [live.get(Key), wanted.get(Key)];
  // A new key is always written with check-and-set, so that of two stacks only one can make it.
  const Index = stored ? (cas ? stored.ModifyIndex : undefined) : 0;
  if (!declared) return stored && { Verb: cas ? "delete-cas" : "delete", Key, Index };
  // Flags that the program gave before, and no longer gives, are cleared.
  const entry = declared.flags === undefined && recorded.get(Key)?.flags ? { ...declared, flags: 0 } : declared;
  if (matches(stored, entry)) return undefined;
  return { Verb: Index === undefined ? "set" : "cas", Key, Index, ...contentFor(entry, stored) };
}

/** The create indexes for a refresh to record. */
export function refreshedIndexes(
  live: Store,
  recorded: Iterable<string>,
  { ownership, isUnfinished }: KvContext,
): string[] {
  const isRecreated = (key: string, stored = live.get(key)) =>
    stored && !ownership.isRecorded(String(stored.CreateIndex));
  const recreated = isUnfinished ? [] : [...recorded].filter((key) => isRecreated(key));
  if (recreated.length > 0) ownership.reportRecreated(naming(recreated));
  return createIndexesOf(live.values());
}

/** Takes keys from their recorded state to the wanted one, touching only those that differ. */
import type { ConsulClient } from "../client/client.ts";
import type { Scope } from "../client/scope.ts";
import { contentFor, type Entries, type Entry, matches, mayBeApproximate, naming, type Store } from "./entry.ts";
import { claim, identitiesIn, type KvContext } from "./owners.ts";
import { readKeys } from "./read.ts";
import { conflict, sendWrites, type Write } from "./write.ts";

export interface Transition {
  scope: Scope;
  cas?: boolean;
  /** Whether `cas` lets a key be overwritten that was never recorded. */
  adopt?: boolean;
  recorded: Entries;
  wanted: Entries;
  removed: string[];
  /** Gives the keys that are about to change, or more. It may refuse what it finds. */
  read?(keys: string[]): Promise<Store>;
  /** Called with the keys that did change, when the rest failed. */
  onInterrupted?(applied: Set<string>): void;
}

const REMOVALS = "kv removals";

export const changedKeys = (recorded: Entries, wanted: Entries): string[] =>
  [...wanted.keys()].filter((key) => !isSameEntry(recorded.get(key), wanted.get(key)));

const isSameEntry = (a?: Entry, b?: Entry) => a?.value === b?.value && (a?.flags ?? 0) === (b?.flags ?? 0);

export async function sync(consul: ConsulClient, transition: Transition, context: KvContext): Promise<void> {
  const { scope, wanted, removed } = transition;
  // Any create may be a replacement, whose predecessor has the same URN and must spare these keys.
  if (!context.declared && wanted.size > 0) context.ownership.tookOver();
  claim(context, scope, wanted.keys());
  // A key may pass between two resources that update at once. Either the one that gives it up sees this claim,
  // or its delete has landed by the time that the lock is free, and the key is written again.
  if (removed.length === 0) {
    await consul.exclusively(REMOVALS, async () => {});
    return apply(consul, transition, context);
  }
  return removing(consul, scope, removed, context, (unclaimed) =>
    apply(consul, { ...transition, removed: unclaimed }, context),
  );
}

/** Runs a removal with those of the keys that this run has not written for another resource. */
export function removing(
  consul: ConsulClient,
  scope: Scope,
  keys: string[],
  { ownership, log }: KvContext,
  remove: (unclaimed: string[]) => Promise<void>,
): Promise<void> {
  const identity = identitiesIn(scope);
  return consul.exclusively(REMOVALS, () => {
    const { spared, unclaimed = [] } = Object.groupBy(keys, (key) =>
      ownership.hasSuccessor(identity(key)) ? "spared" : "unclaimed",
    );
    if (spared) log.info(`Kept in Consul for the resource that has taken over: ${naming(spared)}.`);
    return remove(unclaimed);
  });
}

async function apply(consul: ConsulClient, transition: Transition, { log }: KvContext): Promise<void> {
  const { recorded, wanted, removed, read = (keys) => readKeys(consul, keys) } = transition;
  const keys = [...changedKeys(recorded, wanted), ...removed];
  const live = await read(keys);
  const writes = keys.flatMap((key) => writeFor(key, transition, live) ?? []);

  const isStale = ({ Key }: Write, was = recorded.get(Key)) =>
    was ? !matches(live.get(Key), was) : live.has(Key) && wanted.has(Key) && !transition.adopt;
  const stale = transition.cas ? writes.filter((write) => isStale(write)) : [];
  if (stale.length > 0) throw conflict(stale.map(({ Key }) => Key));

  const isInvented = (key: string, entry = wanted.get(key)) => entry && !live.has(key) && mayBeApproximate(entry);
  const invented = keys.filter((key) => isInvented(key));
  if (invented.length > 0) {
    log.warn(`U+FFFD or flags past 2^53 may stand for something else, and are written as given: ${naming(invented)}.`);
  }

  const applied = new Set<string>();
  try {
    await sendWrites(consul, writes, (batch) => {
      for (const { Key } of batch) applied.add(Key);
      const milestone = Math.floor(applied.size / 5000) * 5000;
      if (milestone > 0) log.status(`wrote ${milestone} of ${writes.length} keys`);
    });
  } catch (error) {
    if (applied.size > 0) transition.onInterrupted?.(applied);
    throw error;
  }
}

function writeFor(Key: string, { recorded, wanted, cas }: Transition, live: Store): Write | undefined {
  const [stored, declared] = [live.get(Key), wanted.get(Key)];
  const Index = cas ? (stored?.ModifyIndex ?? 0) : undefined;
  if (!declared) return stored && { Verb: cas ? "delete-cas" : "delete", Key, Index };
  // Flags that the program gave before, and no longer gives, are cleared.
  const entry = declared.flags === undefined && recorded.get(Key)?.flags ? { ...declared, flags: 0 } : declared;
  return matches(stored, entry) ? undefined : { Verb: cas ? "cas" : "set", Key, Index, ...contentFor(entry, stored) };
}

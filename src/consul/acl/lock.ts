/**
 * A lock between processes, as a key that is made with check-and-set. Unlike a session, it needs no node in the
 * datacenter that holds it, and no other right than to write the key.
 */
import { randomUUID } from "node:crypto";
import type { RequestOptions } from "../../http/client.ts";
import { ignoring } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import { perRun } from "../../http/per-run.ts";
import { poller } from "../../http/poll.ts";
import type { Operation } from "../../model/context.ts";
import type { ConsulClient } from "../client/client.ts";

/** A lock that has not been renewed for this long belongs to a process that was killed. */
const ABANDONED_MILLISECONDS = 30_000;
const RENEWAL_MILLISECONDS = 6000;
const REQUEST_MILLISECONDS = 5000;
/** A release gets enough tries to outlast an election, and fewer while the user waits for a cancelled run to end. */
const [RELEASE_TRIES, RELEASE_TRIES_IF_CANCELLED] = [7, 3];

const deniedLocks = perRun(() => new Set<string>());

/**
 * Takes the named lock, and returns a function that releases it and tells whether the lock was held throughout. Returns
 * nothing if the token may not take the lock.
 */
export async function takeLock(client: ConsulClient, name: string, operation: Operation) {
  if (deniedLocks(client).has(name)) return undefined;
  const consul = await client.inPrimary();
  const [url, owner] = [path`/v1/kv/steppe/locks/${name.split("/")}`, Buffer.from(randomUUID())];
  const findLock = async (signal?: AbortSignal) => {
    const [lock] = (await consul.find<{ Value: string; ModifyIndex: number }[]>(url, { signal })) ?? [];
    return lock && { index: lock.ModifyIndex, isOurs: lock.Value === owner.toString("base64") };
  };
  /** Runs a request on the lock, if this call still holds it. The operation's own signal may have aborted by now. */
  const ifHeld = async (request: (options: RequestOptions) => Promise<unknown>) => {
    const signal = AbortSignal.timeout(REQUEST_MILLISECONDS);
    const lock = await findLock(signal);
    if (lock?.isOurs) await request({ query: { cas: lock.index }, signal });
    return lock?.isOurs ?? false;
  };

  let renewal: NodeJS.Timeout | undefined;
  let renewed: Promise<unknown> | undefined;
  let renewedAt = 0;
  const hold = () => {
    renewedAt = Date.now();
    const renew = async () => {
      const started = Date.now();
      // Consul skips a write that changes nothing, so the flags carry the time to make each renewal a change.
      const put = ({ query, signal }: RequestOptions) =>
        consul.put(url, owner, { query: { ...query, flags: started }, signal });
      if (await ifHeld(put).catch(() => false)) renewedAt = started;
    };
    renewal = setInterval(() => {
      renewed = renew();
    }, RENEWAL_MILLISECONDS);
    return release;
  };

  // A lock that cannot be released expires by itself, so a failed release does not fail the edit.
  const release = async () => {
    clearInterval(renewal);
    const isTooYoungToLose = Date.now() - renewedAt < ABANDONED_MILLISECONDS;
    await renewed;
    for (let count = 1; ; count++) {
      try {
        return (await ifHeld((options) => consul.delete(url, options))) || isTooYoungToLose;
      } catch {
        if (count >= (operation.signal.aborted ? RELEASE_TRIES_IF_CANCELLED : RELEASE_TRIES)) return isTooYoungToLose;
      }
    }
  };
  /** A request that failed may have taken the lock all the same. */
  const giveUp = async (error: unknown): Promise<never> => {
    await release();
    throw error;
  };

  const pause = poller(operation, Number.POSITIVE_INFINITY);
  let seen = { index: 0, since: Date.now() };
  while (true) {
    const cas = Date.now() - seen.since > ABANDONED_MILLISECONDS ? seen.index : 0;
    // A local token can be edited while the primary datacenter is out of reach.
    const isTaken = await consul
      .put<boolean>(url, owner, { query: { cas } })
      .catch(ignoring(403, /No path to datacenter/))
      .catch(giveUp);
    if (isTaken === undefined) return void deniedLocks(client).add(name);
    // If a reply was lost, the repeated write may have failed against its own first try.
    const lock = isTaken ? undefined : await findLock().catch(giveUp);
    if (isTaken || lock?.isOurs) return hold();
    if (lock?.index !== seen.index) seen = { index: lock?.index ?? 0, since: Date.now() };
    await pause(`another run holds the key steppe/locks/${name}`);
  }
}

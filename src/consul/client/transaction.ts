/** Consul's transaction endpoint, which the key/value store and the catalog share. */

import { ignoring, isRefusal } from "../../http/errors.ts";
import { perRun } from "../../http/per-run.ts";
import type { ConsulClient } from "./client.ts";

interface Rejection {
  OpIndex: number;
  What: string;
}

/** A transaction has results or, when it was rolled back, rejections. `hasLanded` is asked after a lost reply. */
export async function transact<R>(consul: ConsulClient, operations: object[], hasLanded?: () => Promise<boolean>) {
  const lookUp = hasLanded && (async () => ((await hasLanded()) ? { Results: [] } : undefined));
  try {
    const { Results } = await consul.put<{ Results: R[] | null }>("/v1/txn", operations, { lookUp });
    return { results: Results ?? [], rejections: [] };
  } catch (error) {
    if (!isRefusal(error, 409) || !error.text.startsWith("{")) throw error;
    const { Errors }: { Errors: Rejection[] } = JSON.parse(error.text);
    return { results: [], rejections: Errors };
  }
}

const writeBlocks = perRun(() => ({ isKnown: false }));

/**
 * A transaction that only reads is still a PUT. This gives nothing where `allow_write_http_from` or a proxy refuses
 * that, and the caller then reads with GET. Consul's ACLs refuse operations, and never a whole transaction.
 */
export async function transactReads<R>(consul: ConsulClient, operations: object[]) {
  const block = writeBlocks(consul);
  if (block.isKnown) return undefined;
  return transact<R>(consul, operations).catch((error) => {
    if (isRefusal(error, /ACL not found/)) throw error;
    ignoring(401, 403, 404, 405, 501)(error);
    block.isKnown = true;
    return undefined;
  });
}

/** Consul reports a missing key before it applies ACLs, so this rejection proves an absence, unlike an empty answer. */
export const isAbsence = ({ What }: Rejection): boolean => What.endsWith("doesn't exist");

export const isStale = ({ What }: Rejection): boolean => What.endsWith("index is stale");

export const notPermitted = (action: string, permission: string): Error =>
  new Error(
    `the token may not ${action}. This needs the permission ${permission}. Check the token in use and its policies.`,
  );

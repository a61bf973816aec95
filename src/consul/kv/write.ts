/** Sends writes and deletes: in transactions, and alone where a value is too large for one. */

import { ApiError, isRefusal } from "../../http/errors.ts";
import { isUnavailable } from "../../http/retry.ts";
import { tenancy } from "../client/body-scope.ts";
import type { ConsulClient } from "../client/client.ts";
import { isStale, transact } from "../client/transaction.ts";
import { fitsTransaction, inBatches } from "./batches.ts";
import type { Store } from "./entry.ts";
import { bytesOf, naming, type Stored } from "./entry.ts";
import { keyPath, readKeys } from "./read.ts";

/** With an `Index`, the write is applied only if the key has not changed since that index; 0 stands for a new key. */
export type Write = { Key: string; Index?: Stored["ModifyIndex"] } & (
  | ({ Verb: "set" | "cas" } & Pick<Stored, "Value" | "Flags">)
  | { Verb: "delete" | "delete-cas" }
);
type Put = Extract<Write, { Value: unknown }>;

export const conflict = (keys: string[]): string =>
  `someone else has changed ${naming(keys)}. Run \`pulumi refresh\` to see how, then try again.`;

/** Nothing of the batch was applied. */
class Refused extends Error {}

/** A key has changed since it was read. */
export class Stale extends Refused {}

export interface Progress {
  onSent(batch: Write[]): void;
  onRefused(batch: Write[]): void;
  /** `stored` has the keys that the batch wrote, without their values. */
  onApplied(batch: Write[], stored: Stored[]): Promise<void>;
}

export async function sendWrites(consul: ConsulClient, writes: Write[], mayOverlap: boolean, progress?: Progress) {
  const scope = await tenancy(consul);
  for (const write of writes)
    if ("Value" in write && MAY_BE_INVALID.test(write.Key)) await refuseInvalid(consul, write.Key);
  const isLarge = (write: Write): write is Put => "Value" in write && !fitsTransaction(consul, write);
  // The server is likeliest to refuse a large value, so those go before anything else has changed.
  const ordered = [...writes.filter(isLarge), ...writes.filter((write) => !isLarge(write))];
  const send = async (batch: Write[]) => {
    const [large] = batch.filter(isLarge);
    const read = () =>
      readKeys(
        consul,
        batch.map(({ Key }) => Key),
      );
    const hasLanded = async () => isApplied(batch, await read());
    const sending =
      large && batch.length === 1 ? putAlone(consul, large, hasLanded) : commit(consul, batch, scope, hasLanded);
    progress?.onSent(batch);
    const stored = await sending.catch((error) => {
      if (error instanceof Refused || (error instanceof ApiError && !isUnavailable(error))) progress?.onRefused(batch);
      throw error;
    });
    const isUntold = stored.length === 0 && batch.some((write) => "Value" in write);
    await progress?.onApplied(batch, isUntold ? [...(await read()).values()] : stored);
  };
  // A key is deleted only after the keys that may replace it have been written.
  const isOnlyDeletes = !writes.some((write) => "Value" in write);
  await inBatches(consul, ordered, send, (write) => mayOverlap && ("Value" in write ? !isLarge(write) : isOnlyDeletes));
}

/** Matches white space at either end, or two dots that could leave a folder, however they are escaped. */
const MAY_BE_INVALID = /^(\s|%20)|(\s|%20)$|(^|\/|%2f)(\.|%2e){2}($|\/|%2f)/i;

/** Newer agents check a key's name on `/v1/kv` but not in a transaction, which would write a key that nobody can read. */
async function refuseInvalid(consul: ConsulClient, key: string): Promise<void> {
  await consul.get(keyPath(key)).catch((error) => {
    if (!isRefusal(error, /invalid key name/i)) return;
    throw new Error(
      `Consul refuses the key ${naming([key])}: ${error.text}. Rename it, or set disable_kv_key_validation on the agents.`,
    );
  });
}

type HasLanded = () => Promise<boolean>;

async function commit(consul: ConsulClient, batch: Write[], scope: object, hasLanded: HasLanded): Promise<Stored[]> {
  const operations = batch.map((write) => ({ KV: { ...write, ...scope } }));
  const { results, rejections } = await transact<{ KV: Stored }>(consul, operations, hasLanded);
  const keys = rejections.map(({ OpIndex }) => batch[OpIndex]?.Key ?? "");
  const refusal = rejections.find((rejection) => !isStale(rejection));
  if (refusal) throw new Refused(`Consul refused to change ${naming(keys)}: ${refusal.What}`);
  if (keys.length > 0) throw new Stale(conflict(keys));
  return results.map(({ KV }) => KV);
}

async function putAlone(consul: ConsulClient, put: Put, hasLanded: HasLanded): Promise<Stored[]> {
  const { Key, Flags, Index } = put;
  const bytes = bytesOf(put);
  const lookUp = async () => (await hasLanded()) || undefined;
  const isSet = await consul
    .put<boolean>(keyPath(Key), bytes, { query: { flags: Flags, cas: Index }, lookUp })
    .catch((error) => {
      if (!isRefusal(error, 413)) throw error;
      throw new Refused(`the value of ${naming([Key])} is too large at ${bytes.length} bytes. ${error.message}`);
    });
  if (!isSet) throw new Stale(conflict([Key]));
  return [];
}

function isApplied(batch: Write[], store: Store): boolean {
  return batch.every((write) => {
    const stored = store.get(write.Key);
    if (!("Value" in write)) return !stored;
    return stored && bytesOf(stored).equals(bytesOf(write)) && BigInt(stored.Flags) === BigInt(write.Flags);
  });
}

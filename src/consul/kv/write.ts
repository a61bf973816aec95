/** Sends writes and deletes: in transactions, and alone where a value is too large for one. */
import { isRefusal } from "../../http/errors.ts";
import { tenancy } from "../client/body-scope.ts";
import type { ConsulClient } from "../client/client.ts";
import { transact } from "../client/transaction.ts";
import { fitsTransaction, inBatches } from "./batches.ts";
import { bytesOf, naming, type Stored } from "./entry.ts";
import { keyPath, readKeys } from "./read.ts";

/** With an `Index`, it is applied only if the key has not changed since then; 0 stands for a new key. */
export type Write = { Key: string; Index?: Stored["ModifyIndex"] } & (
  | ({ Verb: "set" | "cas" } & Pick<Stored, "Value" | "Flags">)
  | { Verb: "delete" | "delete-cas" }
);
type Put = Extract<Write, { Value: unknown }>;

export const conflict = (keys: string[]): Error =>
  new Error(
    `cas is set, and someone else has changed ${naming(keys)}. Run \`pulumi refresh\` to see how, then try again.`,
  );

/** Calls `onApplied` as each batch lands. */
export async function sendWrites(consul: ConsulClient, writes: Write[], onApplied?: (batch: Write[]) => void) {
  const scope = await tenancy(consul);
  const isLarge = (write: Write): write is Put => "Value" in write && !fitsTransaction(consul, write);
  // The server is likeliest to refuse a large value, so those go before anything else has changed.
  const ordered = [...writes.filter(isLarge), ...writes.filter((write) => !isLarge(write))];
  const send = async (batch: Write[]) => {
    const [large] = batch.filter(isLarge);
    const stale = large && batch.length === 1 ? await putAlone(consul, large) : await commit(consul, batch, scope);
    // A batch whose reply was lost is sent again, and then finds its own changes.
    if (stale.length > 0 && !(await isApplied(consul, batch))) throw conflict(stale);
    onApplied?.(batch);
  };
  // A conflict must stop what follows it, and a key is deleted only once those that may replace it are written.
  await inBatches(consul, ordered, send, (write) => write.Verb === "set" && !isLarge(write));
}

/** Gives the keys whose index was stale, in which case nothing was written. */
async function commit(consul: ConsulClient, batch: Write[], scope: object): Promise<string[]> {
  const { rejections } = await transact(
    consul,
    batch.map((write) => ({ KV: { ...write, ...scope } })),
  );
  const keys = rejections.map(({ OpIndex }) => batch[OpIndex]?.Key ?? "");
  const refusal = rejections.find(({ What }) => !What.endsWith("index is stale"));
  if (refusal) throw new Error(`Consul refused to change ${naming(keys)}: ${refusal.What}`);
  return keys;
}

async function putAlone(consul: ConsulClient, put: Put): Promise<string[]> {
  const { Key, Flags, Index } = put;
  const bytes = bytesOf(put);
  try {
    return (await consul.put<boolean>(keyPath(Key), bytes, { query: { flags: Flags, cas: Index } })) ? [] : [Key];
  } catch (error) {
    if (!isRefusal(error, 413)) throw error;
    throw new Error(`the value of ${naming([Key])} is too large at ${bytes.length} bytes. ${error.message}`);
  }
}

async function isApplied(consul: ConsulClient, batch: Write[]): Promise<boolean> {
  const store = await readKeys(
    consul,
    batch.map(({ Key }) => Key),
  );
  return batch.every((write) => {
    const stored = store.get(write.Key);
    if (!("Value" in write)) return !stored;
    return stored && bytesOf(stored).equals(bytesOf(write)) && BigInt(stored.Flags) === BigInt(write.Flags);
  });
}

/** Reads that never mistake a key that the token cannot see for one that is not there. */
import { isRefusal } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import { tenancy } from "../client/body-scope.ts";
import { type ConsulClient, FILTERED } from "../client/client.ts";
import { isAbsence, notPermitted, transactReads } from "../client/transaction.ts";
import { inBatches } from "./batches.ts";
import { naming, type Store, type Stored } from "./entry.ts";

export const keyPath = (key: string): string => path`/v1/kv/${key.split("/")}`;

/** Returns those of the keys that exist. */
export async function readKeys(consul: ConsulClient, keys: Iterable<string>): Promise<Store> {
  const store: Store = new Map();
  const scope = await tenancy(consul);
  const readAlone = async ({ Key }: { Key: string }) => {
    const [stored] = (await consul.find<Stored[]>(keyPath(Key))) ?? [];
    if (stored) store.set(Key, stored);
  };
  const read = async (batch: { Key: string }[]): Promise<void> => {
    const operations = batch.map(({ Key }) => ({ KV: { Verb: "get", Key, ...scope } }));
    const outcome = await transactReads<{ KV: Stored }>(consul, operations);
    if (!outcome) return void (await Promise.all(batch.map(readAlone)));
    const { results, rejections } = outcome;
    const refusal = rejections.find((rejection) => !isAbsence(rejection));
    if (refusal)
      throw new Error(`Consul refused to read ${JSON.stringify(batch[refusal.OpIndex]?.Key)}: ${refusal.What}`);
    for (const { KV } of results) store.set(KV.Key, KV);
    const absent = new Set(rejections.map(({ OpIndex }) => OpIndex));
    const unread = batch.filter(({ Key }, index) => !absent.has(index) && !store.has(Key));
    if (unread.length === 0) return;
    if (absent.size === 0) throw notPermitted(`read ${naming(unread.map(({ Key }) => Key))}`, "key:read");
    // One missing key fails the whole transaction, so the others are asked for again.
    return read(unread);
  };
  const operations = Array.from(new Set(keys), (Key) => ({ Key }));
  await inBatches(consul, operations, read, () => true);
  return store;
}

/** The keys under a prefix. An `expected` key that is not among them is proven missing. */
export async function readTree(consul: ConsulClient, prefix: string, expected: Iterable<string> = []): Promise<Store> {
  const found = await under<Stored>(consul, prefix, { recurse: true });
  const store: Store = new Map(found.map((stored) => [stored.Key, stored]));
  const unlisted = [...expected].filter((key) => !store.has(key));
  for (const [key, stored] of await readKeys(consul, unlisted)) store.set(key, stored);
  return store;
}

export const listKeys = (consul: ConsulClient, prefix: string): Promise<string[]> =>
  under<string>(consul, prefix, { keys: true });

function under<T>(consul: ConsulClient, prefix: string, query: Record<string, true>): Promise<T[]> {
  return consul.list<T>(keyPath(prefix), { query }).catch((error) => {
    if (!isRefusal(error, 404) || !("x-consul-index" in error.headers)) throw error;
    if (FILTERED in error.headers) throw notPermitted(`read the keys under "${prefix}"`, "key:read");
    return [];
  });
}

/** Without a token, or before Consul 1.11, a hidden prefix looks empty. But Consul refuses a read of one key in it. */
export async function proveReadable(consul: ConsulClient, key: string): Promise<void> {
  await consul.find(keyPath(key || "any"));
}

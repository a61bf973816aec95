/** Cuts work into transactions that the server takes, learning its limits from its refusals. */
import type { Endpoint } from "../../http/endpoint.ts";
import { isRefusal } from "../../http/errors.ts";
import type { ConsulClient } from "../client.ts";
import { DEFAULT_MAX_BYTES } from "./entry.ts";

export interface Operation {
  Key: string;
  Value?: string | null;
}

interface Limits {
  operations: number;
  bytes: number;
}

/** The JSON around a key and its value, with the longest verb, flags, index, namespace and partition. */
const FRAME_BYTES = 300;

const learned = new WeakMap<Endpoint, Limits>();

const sizeOf = ({ Key, Value }: Operation) =>
  FRAME_BYTES + Buffer.byteLength(JSON.stringify(Key)) + (Value?.length ?? 0);

const limitsOf = ({ endpoint }: ConsulClient): Limits =>
  learned.get(endpoint) ?? { operations: 128, bytes: DEFAULT_MAX_BYTES };

export const fitsTransaction = (consul: ConsulClient, operation: Operation): boolean =>
  sizeOf(operation) <= limitsOf(consul).bytes;

/** Sends the operations in order. One that is too large for any transaction makes a batch of its own. */
export async function inBatches<O extends Operation>(
  consul: ConsulClient,
  operations: O[],
  send: (batch: O[]) => Promise<void>,
): Promise<void> {
  for (let start = 0; start < operations.length; ) {
    const limits = limitsOf(consul);
    const batch: O[] = [];
    let bytes = 0;
    for (const operation of operations.slice(start, start + limits.operations)) {
      const size = sizeOf(operation);
      if (batch.length > 0 && bytes + size > limits.bytes) break;
      batch.push(operation);
      bytes += size;
    }
    try {
      await send(batch);
      start += batch.length;
    } catch (error) {
      if (!isRefusal(error, 413) || bytes > limits.bytes) throw error;
      learned.set(consul.endpoint, lowered(limits, error.text, { operations: batch.length, bytes }));
    }
  }
}

/** Consul names the limit that was passed; a proxy in front of it may not. */
function lowered(limits: Limits, refusal: string, sent: Limits): Limits {
  const operations = Number(/too many operations \(\d+ > (\d+)\)/.exec(refusal)?.[1]);
  if (operations > 0 && operations < sent.operations) return { ...limits, operations };
  const bytes = Number(/(\d+) bytes\)?(\.|$)/.exec(refusal)?.[1]);
  return { ...limits, bytes: bytes < sent.bytes ? bytes : Math.floor(sent.bytes / 2) };
}

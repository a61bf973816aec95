/** Splits operations into transactions that the server accepts, and learns its limits from its refusals. */

import { isRefusal } from "../../http/errors.ts";
import { perRun } from "../../http/per-run.ts";
import type { ConsulClient } from "../client/client.ts";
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

const AT_ONCE = 8;

const learned = perRun((): { limits: Limits } => ({ limits: { operations: 128, bytes: DEFAULT_MAX_BYTES } }));

const sizeOf = ({ Key, Value }: Operation) =>
  FRAME_BYTES + Buffer.byteLength(JSON.stringify(Key)) + (Value?.length ?? 0);

export const fitsTransaction = (consul: ConsulClient, operation: Operation): boolean =>
  sizeOf(operation) <= learned(consul).limits.bytes;

/**
 * Sends the operations in order, but a few batches at once where `mayOverlap` holds for all their operations. The first
 * batch goes alone, to find out whether the server accepts any. No batch starts after a failure.
 */
export async function inBatches<O extends Operation>(
  consul: ConsulClient,
  operations: O[],
  send: (batch: O[]) => Promise<void>,
  mayOverlap: (operation: O) => boolean,
): Promise<void> {
  let { limits } = learned(consul);
  let queue = cut(operations, limits);
  for (let width = 1; queue.length > 0; ) {
    const ordered = queue.slice(0, width).findIndex((batch) => !batch.operations.every(mayOverlap));
    const wave = queue.splice(0, ordered === -1 ? width : Math.max(ordered, 1));
    const outcomes = await Promise.allSettled(wave.map((batch) => send(batch.operations)));
    const tooLarge: typeof wave = [];
    for (const [index, batch] of wave.entries()) {
      const outcome = outcomes[index];
      if (outcome?.status !== "rejected") continue;
      if (!isRefusal(outcome.reason, 413) || batch.bytes > limits.bytes) throw outcome.reason;
      const sent = { operations: batch.operations.length, bytes: batch.bytes };
      learned(consul).limits = lowered(limits, outcome.reason.text, sent);
      tooLarge.push(batch);
    }
    width = tooLarge.length > 0 ? 1 : AT_ONCE;
    if (tooLarge.length === 0) continue;
    limits = learned(consul).limits;
    const unsent = [...tooLarge, ...queue].flatMap((batch) => batch.operations);
    queue = cut(unsent, limits);
  }
}

/** An operation that is too large for any transaction makes a batch of its own. */
function cut<O extends Operation>(operations: O[], limits: Limits) {
  const batches: { operations: O[]; bytes: number }[] = [];
  for (const operation of operations) {
    const [last, bytes] = [batches.at(-1), sizeOf(operation)];
    if (last && last.operations.length < limits.operations && last.bytes + bytes <= limits.bytes) {
      last.operations.push(operation);
      last.bytes += bytes;
    } else {
      batches.push({ operations: [operation], bytes });
    }
  }
  return batches;
}

/** Consul names the limit that was passed; a proxy in front of it may not. */
function lowered(limits: Limits, refusal: string, sent: Limits): Limits {
  const operations = Number(/too many operations \(\d+ > (\d+)\)/.exec(refusal)?.[1]);
  if (operations > 0 && operations < sent.operations) return { ...limits, operations };
  const bytes = Number(/(\d+) bytes\)?(\.|$)/.exec(refusal)?.[1]);
  return { ...limits, bytes: bytes < sent.bytes ? bytes : Math.floor(sent.bytes / 2) };
}

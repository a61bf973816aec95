/** What CSI volumes and dynamic host volumes share. */
import { unnested } from "../../http/errors.ts";
import { isUnavailable } from "../../http/retry.ts";
import type { Log } from "../../model/context.ts";
import type { Change } from "../../model/diff.ts";
import * as f from "../../model/fields.ts";
import { parseSize } from "../../model/size.ts";
import type { Bag } from "../../model/value.ts";

export const capability = {
  accessMode: f.string("Who may use it at once, such as `single-node-writer`.").required(),
  attachmentMode: f.string("How tasks see it.").required().oneOf("file-system", "block-device"),
};

export const policyOverride = f
  .boolean("Goes ahead although a `soft-mandatory` Sentinel policy fails.")
  .local()
  .since("Enterprise")
  .addition();

/** Nomad would refuse an empty list for a CSI volume, and put in one of its own for a host volume. */
export const atLeastOne = (capabilities: unknown[]) => (capabilities.length > 0 ? undefined : "must hold at least one");

/** Nomad answers only when the plugin has made, grown or destroyed the storage, which can take minutes. */
export const STORAGE_MILLISECONDS = 10 * 60_000;

export const inUseBy = (allocations: { ID: string }[]): string =>
  `in use by allocations (${allocations.map(({ ID }) => ID.slice(0, 8)).join(", ")})`;

export const STOP_ADVICE = "Stop the jobs that use it first.";

/** A reply with the warnings of advisory Sentinel policies. */
export interface Warned {
  Warnings?: string | null;
}

export function passOnWarnings(log: Log, reply: Warned | null | undefined): void {
  if (reply?.Warnings) log.warn(unnested(reply.Warnings));
}

export const bytesOf = (size: string | undefined): number => Number(parseSize(size ?? "") ?? 0n);

interface CapacityRange {
  capacityMin?: string;
  capacityMax?: string;
}

export const checkCapacityRange = ({ capacityMin, capacityMax }: CapacityRange) => [
  bytesOf(capacityMax) > 0 && bytesOf(capacityMax) < bytesOf(capacityMin) && "capacityMax is less than capacityMin",
];

/** The bridged provider stored sizes rounded, as `9.3 GiB` for `10GB`. The exact bytes are in the output beside it. */
export const withoutRounding = (changes: Change[], wanted: Bag, old: Bag): Change[] =>
  changes.filter(({ path: [key = ""] }) => {
    const size = wanted[key] ?? "";
    return !/^capacity/.test(`${key}`) || typeof size !== "string" || bytesOf(size) !== old[`${key}Bytes`];
  });

export const shrinking = ({ capacityMax }: CapacityRange, capacityBytes: number) =>
  bytesOf(capacityMax) > 0 &&
  bytesOf(capacityMax) < capacityBytes &&
  `capacityMax is less than the ${capacityBytes} bytes that it has, and a volume cannot shrink`;

/** Fails for the changes that Nomad would refuse. They never become a replacement, which would lose the data. */
export function refuse(reasons: (string | false | undefined)[]): void {
  const found = reasons.filter(Boolean);
  if (found.length === 0) return;
  throw new Error(
    `Nomad cannot make this change: ${found.join("; ")}. The volume is left as it is. For a new volume, declare a new resource.`,
  );
}

/** A `catch` handler for previews, which go on without a cluster that cannot be reached. */
export const unlessUnavailable = (error: unknown): undefined => {
  if (!isUnavailable(error)) throw error;
};

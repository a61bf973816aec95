/** Which stack a job belongs to. The job carries the answer as a stamp, in places that change nothing that runs. */
import { ignoring } from "../../http/errors.ts";
import { type Job, kindOf, type LiveJob } from "./api.ts";
import type { JobHandle } from "./handle.ts";

export interface Owner {
  /** As `<project>/<stack>`. */
  readonly stack: string;
  /** The earliest Raft index at which the stack can have written the stamp. */
  readonly since: number;
  /** Whether the stamp is on the job as it is now. It is not once someone has registered the job by other means. */
  readonly isCurrent: boolean;
}

const KEPT_VERSIONS = 6;
const STAMP = /^# Managed by the Pulumi stack (\S+) since index (\d+)\.\r?$/m;

export function stackOf(urn: string): string {
  const [stack = "", project = ""] = urn.replace(/^urn:pulumi:/, "").split("::");
  return [project, stack].map(encodeURIComponent).join("/");
}

/** An HCL comment that names the stack of this resource, which is about to write over the given job. */
export const stampOf = (urn: string, over: LiveJob | undefined): string =>
  `# Managed by the Pulumi stack ${stackOf(urn)} since index ${(over?.JobModifyIndex ?? 0) + 1}.`;

export const withoutStamp = (text: string): string => text.replace(STAMP, "");

/** The stack that last registered or stamped the job. A job that was only ever made by other means has none. */
export async function ownerOf(handle: JobHandle, live: LiveJob): Promise<Owner | undefined> {
  // A version without a submission inherits an earlier one, and not always the latest.
  const versions = Array.from({ length: Math.min(KEPT_VERSIONS, live.Version + 1) }, (_, age) => live.Version - age);
  const [events, ...submissions] = await Promise.all([
    handle.scalingEvents(),
    ...versions.map((Version) => handle.submission({ Version })),
  ]);
  const isStamped = STAMP.test(submissions[0]?.Variables ?? "");
  const stamps = [
    ...submissions.map((one) => ({ text: one?.Variables, index: live.CreateIndex, isCurrent: isStamped })),
    ...events.map(({ Message, CreateIndex }) => ({
      text: Message,
      index: CreateIndex,
      isCurrent: isStamped || CreateIndex >= live.JobModifyIndex,
    })),
  ];
  const owners = stamps.flatMap(({ text = "", index, isCurrent }) => {
    const [, stack, since] = STAMP.exec(text) ?? [];
    return stack ? [{ stack, since: Math.max(Number(since), index), isCurrent }] : [];
  });
  return owners.sort((a, b) => b.since - a.since)[0];
}

/** Whether the job, as it is now, is the work of this resource's stack. */
export const isOwnedBy = (owner: Owner | undefined, urn: string): boolean =>
  owner?.stack === stackOf(urn) && owner.isCurrent;

/**
 * Stamps a job without registering it: Nomad stores no submission for a job that is unchanged. The stamp goes into a
 * scaling event that scales nothing. Gives the event's index, or nothing if Nomad or the token does not allow it.
 */
export async function stamp(handle: JobHandle, live: LiveJob, urn: string): Promise<number | undefined> {
  const [group] = live.TaskGroups ?? [];
  // Nomad 1.11.3 panics at an event without a count for a system job. The same count updates it in place.
  const Count = live.Type === "system" ? group?.Count : undefined;
  const event = { Target: { Group: group?.Name }, Count, Message: stampOf(urn, live) };
  return (await handle.scale(event, live).catch(ignoring(400, 403, 500)))?.Index;
}

/** Why a job of another kind may not be purged to make room, if it may not: its history is someone else's. */
export async function purgeRefusal(handle: JobHandle, live: LiveJob, wanted: Job, urn: string) {
  if (isOwnedBy(await ownerOf(handle, live), urn)) return undefined;
  return (
    `Nomad cannot turn the ${kindOf(live)} job that has this ID into a ${kindOf(wanted)} job, and this stack did not ` +
    "register it. Give the new job another ID, or remove the old one with `nomad job stop -purge`."
  );
}

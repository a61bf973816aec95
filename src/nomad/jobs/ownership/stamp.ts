/** Which stack a job belongs to. The job carries the answer as a stamp, in places that change nothing that runs. */
import { ignoring } from "../../../http/errors.ts";
import type { LiveJob } from "../api.ts";
import type { JobHandle } from "../handle.ts";

export interface Owner {
  /** As `<project>/<stack>`. */
  readonly stack: string;
  /** The earliest Raft index at which the stack can have written the stamp. */
  readonly since: number;
  /** Whether the stamp is on the job as it is now. It is not once someone has given it another source, or stopped and started it. */
  readonly isCurrent: boolean;
}

const STAMP = /^# Managed by the Pulumi stack (\S+) since index (\d+)\.\r?$/m;

export function stackOf(urn: string): string {
  const [stack = "", project = ""] = urn.replace(/^urn:pulumi:/, "").split("::");
  return [project, stack].map(encodeURIComponent).join("/");
}

/** An HCL comment that names the stack of this resource, which is about to write over the given job. */
export const stampOf = (urn: string, over: LiveJob | undefined): string =>
  `# Managed by the Pulumi stack ${stackOf(urn)} since index ${(over?.JobModifyIndex ?? 0) + 1}.`;

export const stackIn = (text = ""): string | undefined => STAMP.exec(text)?.[1];

export const withoutStamp = (text: string): string => text.replace(STAMP, "");

/**
 * The stack that last registered or stamped the job. A job that was only ever made by other means has none.
 * Earlier versions are not read if the job has had none since the index `knownAt`.
 */
export async function ownerOf(handle: JobHandle, live: LiveJob, knownAt = 0): Promise<Owner | undefined> {
  // A version without a submission inherits an earlier one, and not always the latest.
  const history = live.Version === 0 || live.JobModifyIndex <= knownAt ? [] : await handle.versions();
  const versions = [live, ...history.filter(({ Version }) => Version < live.Version)];
  const [events, ...submissions] = await Promise.all([
    handle.scalingEvents(),
    ...versions.map((one) => handle.submission(one)),
  ]);
  const stamps = [
    ...submissions.map((one) => ({ Message: one?.Variables, CreateIndex: live.CreateIndex })),
    ...events,
  ].flatMap(({ Message = "", CreateIndex }) => {
    const [, stack, index] = STAMP.exec(Message) ?? [];
    return stack ? [{ stack, since: Math.max(Number(index), CreateIndex) }] : [];
  });
  // Of two stacks that wrote over the same version, the first has the job.
  const [latest] = stamps.reverse().sort((a, b) => b.since - a.since);
  if (!latest) return undefined;

  const later = versions.filter(({ JobModifyIndex }) => JobModifyIndex >= latest.since);
  const wasRestarted = later.some(({ Stop }, index) => Stop && later[index - 1]?.Stop === false);
  const isOnSource = STAMP.test(submissions[0]?.Variables ?? "") && !wasRestarted;
  return { ...latest, isCurrent: isOnSource || latest.since >= live.JobModifyIndex };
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

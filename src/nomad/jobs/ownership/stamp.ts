/** Who owns a job. The job carries the answer as a stamp, in places that change nothing that runs. */
import { ignoring } from "../../../http/errors.ts";
import type { StackIdentity } from "../../../model/ownership.ts";
import type { LiveJob } from "../api.ts";
import type { JobHandle } from "../handle.ts";

/** A resource, as a stamp names it. Release 0.2.0 wrote only the name of the stack. */
export interface Author {
  readonly stack: StackIdentity;
  readonly generation: string | undefined;
}

export interface Stamp extends Author {
  /** The earliest Raft index at which the stamp can have been written. */
  readonly since: number;
  /** Whether the stamp is on the present job. A new source, or a stop and a start by someone else, ends that. */
  readonly isCurrent: boolean;
}

const STAMP =
  /^# Managed by the Pulumi stack (\S+) since index (\d+)\.\r?$(?:\n# Provider (\S*), resource (\S*)\.\r?$)?/m;

/** An HCL comment that names the resource which is about to write over the given job. */
export const stampText = ({ stack, generation = "" }: Author, over: LiveJob | undefined): string =>
  `# Managed by the Pulumi stack ${stack.name} since index ${(over?.JobModifyIndex ?? 0) + 1}.\n` +
  `# Provider ${stack.id}, resource ${generation}.`;

export function parseStamp(text = ""): Omit<Stamp, "isCurrent"> | undefined {
  const [, name, index, id = "", generation] = STAMP.exec(text) ?? [];
  return name ? { stack: { name, id }, generation: generation || undefined, since: Number(index) } : undefined;
}

export const withoutStamp = (text: string): string => text.replace(STAMP, "");

/**
 * The latest stamp. A job that was only ever made by other means has none.
 * Earlier versions are not read if the job has had none since the index `knownAt`.
 */
export async function stampOn(handle: JobHandle, live: LiveJob, knownAt = 0): Promise<Stamp | undefined> {
  // In Nomad 1.11.3, a version without a submission inherits an earlier one, and not always the latest.
  const history = live.Version === 0 || live.JobModifyIndex <= knownAt ? [] : await handle.versions();
  const versions = [live, ...history.filter(({ Version }) => Version < live.Version)];
  const [events, ...submissions] = await Promise.all([
    handle.scalingEvents(),
    ...versions.map((one) => handle.submission(one)),
  ]);
  const registered = submissions.flatMap((one) => parseStamp(one?.Variables) ?? []).reverse();
  // A stamp names the version that it was written over, which may be far older than the write.
  const writtenAt = (since: number) =>
    versions[versions.findIndex(({ JobModifyIndex }) => JobModifyIndex === since - 1) - 1]?.JobModifyIndex;
  const stamps = [
    ...registered.map((stamp) => ({
      ...stamp,
      since: writtenAt(stamp.since) ?? Math.max(stamp.since, live.CreateIndex),
    })),
    ...events.flatMap(({ Message, CreateIndex }) => {
      const stamp = parseStamp(Message);
      return stamp ? [{ ...stamp, since: Math.max(stamp.since, CreateIndex) }] : [];
    }),
  ];
  // Of two stacks that wrote over the same version, the first has the job.
  const [latest] = stamps.sort((a, b) => b.since - a.since);
  if (!latest) return undefined;

  const later = versions.filter(({ JobModifyIndex }) => JobModifyIndex >= latest.since);
  const wasRestarted = later.some(({ Stop }, index) => Stop && later[index - 1]?.Stop === false);
  const isOnSource = STAMP.test(submissions[0]?.Variables ?? "") && !wasRestarted;
  return { ...latest, isCurrent: isOnSource || latest.since >= live.JobModifyIndex };
}

/**
 * Stamps a job without registering it: Nomad stores no submission for a job that is unchanged. The stamp goes into a
 * scaling event that scales nothing. Gives the event's index, or nothing if Nomad or the token does not allow it.
 */
export async function writeStamp(handle: JobHandle, live: LiveJob, author: Author): Promise<number | undefined> {
  const [group] = live.TaskGroups ?? [];
  // Nomad 1.11.3 panics at an event without a count for a system job. The same count updates it in place.
  const Count = live.Type === "system" ? group?.Count : undefined;
  const event = { Target: { Group: group?.Name }, Count, Message: stampText(author, live) };
  return (await handle.scale(event, live).catch(ignoring(400, 403, 500)))?.Index;
}

/** The rules of `docs/ownership.md` for a job. Which job a program means is known only once Nomad has parsed it. */
import { ignoring } from "../../../http/errors.ts";
import { messageOf } from "../../../model/errors.ts";
import type { Keeper, Ownership } from "../../../model/ownership.ts";
import { type Job, kindOf, type LiveJob } from "../api.ts";
import type { JobContext, JobState } from "../fields.ts";
import type { JobHandle } from "../handle.ts";
import { nameAt, nameOf } from "../state.ts";
import { type Author, parseStamp, type Stamp, stampOn, writeStamp } from "./stamp.ts";

type OwnershipContext = Pick<JobContext, "log" | "ownership">;

const isThisResource = (author: Author | undefined, ownership: Ownership): boolean =>
  author?.generation !== undefined && ownership.isThisResource(author.generation);

/** A resource keeps its generation when it moves to another stack, or its stack is renamed. */
export const isThisStack = (author: Author | undefined, ownership: Ownership): boolean =>
  author !== undefined && (isThisResource(author, ownership) || ownership.isThisStack(author.stack));

/** The stamp of the resource that has taken the job over since this one last wrote or imported it, if any. */
export function takerOf(stamp: Stamp | undefined, old: { __ownedAt?: number }, ownership: Ownership) {
  if (!stamp || stamp.since <= (old.__ownedAt ?? 0)) return undefined;
  const isOwn = stamp.generation ? isThisResource(stamp, ownership) : stamp.stack.name === ownership.stack.name;
  return isOwn ? undefined : stamp;
}

export const describeAuthor = (author: Author, ownership: Ownership): string =>
  isThisStack(author, ownership)
    ? "another resource of this stack"
    : author.stack.name === ownership.stack.name
      ? `a stack ${author.stack.name} that cannot be shown to be this one`
      : `the stack ${author.stack.name}`;

/** Claims the job of a new resource. Two resources with one job would undo each other's updates, so that needs `adopt`. */
export async function claimNewJob({ address }: JobHandle, context: JobContext): Promise<void> {
  const name = nameAt(address, context.client);
  context.ownership.want([name]);
  // A pack has refused the rivals of all its jobs together.
  if (context.ownership.adopts || context.isRendered) return;
  await refuseRivals(new Map([[name, address.id]]), "Give one of them another ID", context);
}

/** Refuses new jobs, given as their IDs by their names, if another resource of the stack wants one. A preview only warns. */
export async function refuseRivals(
  wanted: ReadonlyMap<string, string>,
  advice: string,
  { ownership, isPreview, log }: Pick<JobContext, "ownership" | "isPreview" | "log">,
): Promise<void> {
  const planned = ownership.plan({
    recorded: new Set(),
    wanted,
    live: new Set(),
    namesOf: (name) => [name],
    describeRival: (name) => `another resource of this stack has the job "${wanted.get(name)}". ${advice}`,
  });
  // The other resource may be a pack, which gives the job up only once it has been rendered.
  await (isPreview ? planned.catch((error) => log.warn(`The update will fail: ${messageOf(error)}.`)) : planned);
}

/** Whether the job in the state has become someone else's, so that its values may be their secrets. */
export async function isForeign(handle: JobHandle, live: LiveJob, old: JobState, ownership: Ownership) {
  const stamp = await stampOn(handle, live, old.__ownedAt);
  return isRecreated(live, old, stamp, ownership) || takerOf(stamp, old, ownership) !== undefined;
}

/** The index up to which stamps are no takeover. A snapshot restore can bring back another stack's job under the ID. */
export async function ownedAtOf(handle: JobHandle, live: LiveJob, old: JobState, ownership: Ownership) {
  const isSameJob = !old.createIndex || live.CreateIndex === old.createIndex;
  return isSameJob || isThisStack(await stampOn(handle, live), ownership) ? old.__ownedAt : 0;
}

/** A killed update may have recreated the job, or a failed change of its kind put it back. Both leave a stamp. */
export const isRecreated = (live: LiveJob, old: JobState, stamp: Stamp | undefined, ownership: Ownership): boolean =>
  Boolean(old.createIndex) &&
  live.CreateIndex !== old.createIndex &&
  !(stamp?.isCurrent && isThisResource(stamp, ownership));

/**
 * Refuses to write over a job that runs and is not this stack's, unless `adopt` is set. A preview only warns.
 * `old` is the state, if it is about this job. `isAsWanted` says that the live job is the one in the program.
 */
export async function assertMayOverwrite(
  handle: JobHandle,
  { live, old, isAsWanted }: { live: LiveJob; old?: JobState; isAsWanted?: boolean },
  { ownership }: OwnershipContext,
): Promise<Stamp | undefined> {
  if (live.Stop) return undefined;
  const stamp = await stampOn(handle, live, old?.__ownedAt);
  const isStackOf = (author: Author | undefined) => isThisStack(author, ownership);
  const taker = old && takerOf(stamp, old, ownership);
  // Another stack can take a job over without changing its create index. A stamp of release 0.2.0 has only a name.
  const mayBeGivenUp = () =>
    !old && (!stamp || isStackOf(stamp) || (!stamp.generation && stamp.stack.name === ownership.stack.name));
  // These are getters, since the stack's other providers become known while the run goes on.
  const existing = {
    get names() {
      return mayBeGivenUp() ? [nameOf(live)] : [];
    },
    get createIndex() {
      return mayBeGivenUp() ? String(live.CreateIndex) : undefined;
    },
    get isFree() {
      return old ? !taker || isStackOf(taker) : isStackOf(stamp) && (stamp?.isCurrent || isAsWanted);
    },
  };
  await ownership.assertMayOverwrite([existing], () => ({
    what: `the job "${live.ID}"${stamp?.isCurrent ? ` of ${describeAuthor(stamp, ownership)}` : ""}`,
    importId: `${live.ID}@${live.Namespace}`,
  }));
  return stamp;
}

/** Stamps a job that already matches the program, so that the resource that had it no longer deletes it. */
export async function markTaken(handle: JobHandle, live: LiveJob, { ownership, log }: OwnershipContext) {
  const stamp = await stampOn(handle, live);
  const ownedAt = Math.max(live.JobModifyIndex, stamp?.since ?? 0);
  const isMarked = stamp?.isCurrent && stamp.generation === ownership.generation;
  // A stamp gives a system job a new version, which is worth it only to take the job from another resource.
  if (isMarked || (!stamp && live.Type === "system")) return { live, ownedAt };
  const index = await writeStamp(handle, live, ownership);
  if (index) return { live: await handle.get(), ownedAt: index };
  if (stamp && !isThisStack(stamp, ownership)) {
    log.warn(
      `The job could not be marked as this stack's, so ${stamp.stack.name} can delete it until this stack changes it.`,
    );
  }
  return { live, ownedAt };
}

/** A rename that was undone has left its stamp on the job, which would keep the first resource from deleting it. */
export async function returnStamp(
  handle: JobHandle,
  live: LiveJob,
  { generation }: Keeper,
  { ownership }: OwnershipContext,
) {
  const stamp = await stampOn(handle, live);
  // A resource that is still to be created writes its own stamp.
  if (generation === undefined || stamp?.generation === generation || !isThisStack(stamp, ownership)) return;
  await writeStamp(handle, live, { stack: ownership.stack, generation });
}

/**
 * Nomad 1.11.3 checks a registration's index before it commits it, so two stacks that create a job at once can both
 * succeed. The first stack owns the job, and gets its version. The second puts that version back, and gets nothing.
 */
export async function resolveCreateRace(
  handle: JobHandle,
  over: LiveJob | undefined,
  live: LiveJob,
  ownership: Ownership,
) {
  const Version = over ? over.Version + 1 : 0;
  if (live.Version <= Version) return live;
  const [first, last] = await Promise.all(
    [{ Version }, live].map(async (one) => parseStamp((await handle.submission(one))?.Variables)),
  );
  const [isFirst, isLast] = [first, last].map((author) => isThisStack(author, ownership));
  if (!first || (isFirst && isLast)) return live;
  if (isFirst) return (await handle.versions()).find((one) => one.Version === Version) ?? live;
  const body = { JobID: live.ID, JobVersion: Version, EnforcePriorVersion: live.Version };
  await handle.client.post(handle.url("revert"), body, handle.options()).catch(ignoring(400, 403, 500));
  return undefined;
}

/** Why a job of another kind may not be purged to make room, if it may not: its history is someone else's. */
export async function purgeRefusal(handle: JobHandle, live: LiveJob, wanted: Job, ownership: Ownership) {
  if (ownership.isReplacing(nameOf(live), String(live.CreateIndex))) return undefined;
  const stamp = await stampOn(handle, live);
  if (stamp?.isCurrent && isThisStack(stamp, ownership)) return undefined;
  return (
    `Nomad cannot turn the ${kindOf(live)} job that has this ID into a ${kindOf(wanted)} job, and this stack did not ` +
    "register it. Give the new job another ID, or remove the old one with `nomad job stop -purge`."
  );
}

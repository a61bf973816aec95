/** The rules of `docs/ownership.md` for a job. Which job a program means is known only once Nomad has parsed it. */
import { ignoring } from "../../../http/errors.ts";
import { type Job, kindOf, type LiveJob } from "../api.ts";
import type { JobContext, JobState } from "../fields.ts";
import type { JobHandle } from "../handle.ts";
import { identityOf } from "../state.ts";
import { isOwnedBy, type Owner, ownerOf, stackIn, stackOf, stamp } from "./stamp.ts";

type Owning = Pick<JobContext, "urn" | "log" | "ownership">;

/** The other stack that has taken the job over since this resource last wrote or imported it, if any. */
export const takerOf = (owner: Owner | undefined, old: { __ownedAt?: number }, urn: string): string | undefined =>
  owner && owner.stack !== stackOf(urn) && owner.since > (old.__ownedAt ?? 0) ? owner.stack : undefined;

/** Whether the job in the state has become someone else's, so that its values may be their secrets. */
export const isForeign = async (handle: JobHandle, live: LiveJob, old: JobState, urn: string): Promise<boolean> =>
  (await isRemade(handle, live, old)) || takerOf(await ownerOf(handle, live, old.__ownedAt), old, urn) !== undefined;

/**
 * Refuses to write over a job that runs and is not this stack's, unless `adopt` is set. A preview only warns.
 * `old` is the state, if it is about this job.
 */
export async function take(handle: JobHandle, live: LiveJob, old: JobState | undefined, context: Owning) {
  if (live.Stop) return;
  const owner = await ownerOf(handle, live, old?.__ownedAt);
  const isFree = old ? !takerOf(owner, old, context.urn) : isOwnedBy(owner, context.urn);
  const { ID: name, Namespace: namespace, Region: region, CreateIndex } = live;
  const claimable = { names: [identityOf({ name, namespace, region })], createIndex: String(CreateIndex) };
  await context.ownership.take([{ isFree, ...(!old && claimable) }], () => ({
    what: `the job "${name}"${owner?.isCurrent ? ` of the stack ${owner.stack}` : ""}`,
    importId: `${name}@${namespace}`,
  }));
}

/** Stamps a job that already is what the program asks for, so that the stack that had it no longer deletes it. */
export async function markTaken(handle: JobHandle, live: LiveJob, { urn, log }: Owning) {
  const owner = await ownerOf(handle, live);
  const ownedAt = Math.max(live.JobModifyIndex, owner?.since ?? 0);
  // A stamp gives a system job a new version, which is worth it only to take the job from another stack.
  if (owner ? isOwnedBy(owner, urn) : live.Type === "system") return { live, ownedAt };
  const index = await stamp(handle, live, urn);
  if (index) return { live: await handle.get(), ownedAt: index };
  if (owner)
    log.warn(
      `The job could not be marked as this stack's, so ${owner.stack} can delete it until this stack changes it.`,
    );
  return { live, ownedAt };
}

/**
 * Nomad checks a registration's index before it commits it, so two stacks that create a job at once can both succeed.
 * The first has the job, and this gives its version. The second puts that version back, and this gives nothing.
 */
export async function settleRace(handle: JobHandle, over: LiveJob | undefined, live: LiveJob, urn: string) {
  const Version = over ? over.Version + 1 : 0;
  if (live.Version <= Version) return live;
  const [first, last] = await Promise.all(
    [{ Version }, live].map(async (one) => stackIn((await handle.submission(one))?.Variables)),
  );
  if (!first || (first === stackOf(urn) && first === last)) return live;
  if (first === stackOf(urn)) return (await handle.versions()).find((one) => one.Version === Version) ?? live;
  const body = { JobID: live.ID, JobVersion: Version, EnforcePriorVersion: live.Version };
  await handle.client.post(handle.url("revert"), body, handle.options()).catch(ignoring(400, 403, 500));
  return undefined;
}

/** Whether the live job is another than the state records. Two clusters can give a job the same indexes, but not times. */
export async function isRemade(handle: JobHandle, live: LiveJob, old: JobState): Promise<boolean> {
  const { createIndex, version = 0, submitTime } = old;
  if (!createIndex) return false;
  if (live.CreateIndex !== createIndex || live.Version < version) return true;
  const versions = live.Version === version ? [live] : await handle.versions();
  const recorded = versions.find(({ Version }) => Version === version);
  return Boolean(recorded && submitTime) && Number(recorded?.SubmitTime) !== Number(submitTime);
}

/** Why a job of another kind may not be purged to make room, if it may not: its history is someone else's. */
export async function purgeRefusal(handle: JobHandle, live: LiveJob, wanted: Job, urn: string) {
  if (isOwnedBy(await ownerOf(handle, live), urn)) return undefined;
  return (
    `Nomad cannot turn the ${kindOf(live)} job that has this ID into a ${kindOf(wanted)} job, and this stack did not ` +
    "register it. Give the new job another ID, or remove the old one with `nomad job stop -purge`."
  );
}

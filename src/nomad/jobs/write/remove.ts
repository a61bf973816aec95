import { ignoring } from "../../../http/errors.ts";
import { recordedJob } from "../address.ts";
import type { LiveJob } from "../api.ts";
import type { JobContext, JobState } from "../fields.ts";
import { JobHandle } from "../handle.ts";
import { isRemade, takerOf } from "../ownership/rules.ts";
import { isOwnedBy, ownerOf, stamp } from "../ownership/stamp.ts";
import { counted } from "../report.ts";
import { identityOf } from "../state.ts";

/** Stops the job, and does not wait for its allocations. The delete of a volume or a namespace waits for them itself. */
export async function removeJob(old: JobState, context: JobContext): Promise<void> {
  if (!old.deregisterOnDestroy) return;
  const handle = await recordedJob(old, context.client);
  const live = await handle.find();
  if (live && (await isRemade(handle, live, old))) context.ownership.reportRemade(`job "${live.ID}"`);
  const owner = live && (await ownerOf(handle, live, old.__ownedAt));
  const taker = takerOf(owner, old, context.urn);
  if (taker) return context.log.warn(`The job is left as it is, because the stack ${taker} has taken it over.`);
  // The job's own region goes last, since it is the one that names the others if this has to be repeated.
  for (const region of otherRegions(live, old, context)) {
    await removeCopy(new JobHandle(context.client, { ...handle.address, region }), old, context);
  }
  await removeCopy(handle, old, context);
  if (live && !old.purgeOnDestroy && !isOwnedBy(owner, context.urn)) {
    // The stamp lets this stack purge the job later, to make room for one of another kind.
    await handle.settle();
    const stopped = await handle.find();
    if (stopped?.Stop) await stamp(handle, stopped, context.urn);
  }
}

/** One registration puts a multiregion job into each of its regions, but a stop reaches only one. */
function otherRegions(live: LiveJob | undefined, old: JobState, { ownership }: JobContext): string[] {
  const regions = (live?.Multiregion?.Regions ?? []).map(({ Name }) => Name).filter((name) => name !== live?.Region);
  return regions.some((region) => ownership.isClaimed(identityOf({ ...old, region }))) ? [] : regions;
}

async function removeCopy(handle: JobHandle, old: JobState, { client, log }: JobContext): Promise<void> {
  const remove = (job: JobHandle) => (old.purgeOnDestroy ? job.purge() : job.stop());
  await remove(handle);
  if (old.type === "service" || old.type === "system") return;

  const children = (await (old.stopChildren ? handle.children() : handle.children().catch(ignoring(403)))) ?? [];
  const running = children.filter(({ Status }) => Status !== "dead");
  if (old.stopChildren) {
    const doomed = old.purgeOnDestroy ? children : running;
    await Promise.all(doomed.map(({ ID }) => remove(new JobHandle(client, { ...handle.address, id: ID }))));
  } else if (running.length > 0) {
    const names = running.slice(0, 5).map(({ ID }) => ID);
    log.warn(
      `${counted(running.length, "job")} that it launched will keep running (${names.join(", ")}). Set stopChildren to stop them too.`,
    );
  }
}

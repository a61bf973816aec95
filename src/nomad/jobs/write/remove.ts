import { ignoring } from "../../../http/errors.ts";
import { counted } from "../../../model/text.ts";
import { recordedJob } from "../address.ts";
import type { LiveJob } from "../api.ts";
import type { JobContext, JobState } from "../fields.ts";
import { JobHandle } from "../handle.ts";
import { describeAuthor, isRecreated, isThisStack, takerOf } from "../ownership/rules.ts";
import { stampOn, writeStamp } from "../ownership/stamp.ts";
import { identityOf } from "../state.ts";

/** Stops the job, and does not wait for its allocations. The delete of a volume or a namespace waits for them itself. */
export async function removeJob(old: JobState, context: JobContext): Promise<void> {
  if (!old.deregisterOnDestroy) return;
  const handle = await recordedJob(old, context.client);
  const live = await handle.find();
  const { ownership, log } = context;
  const stamp = live && (await stampOn(handle, live, old.__ownedAt));
  const taker = takerOf(stamp, old, ownership);
  // A successor of another kind has recreated the job.
  if (live && isRecreated(live, old, stamp, ownership) && !isThisStack(taker, ownership)) {
    ownership.reportRecreated(`job "${live.ID}"`);
  }
  if (taker)
    return log.warn(`The job is left as it is, because ${describeAuthor(taker, ownership)} has taken it over.`);
  // The job's own region goes last, because a repeated delete needs it to find the other regions.
  for (const region of otherRegions(live, old, context)) {
    await removeCopy(new JobHandle(context.client, { ...handle.address, region }), old, context);
  }
  await removeCopy(handle, old, context);
  if (live && !old.purgeOnDestroy && !(stamp?.isCurrent && isThisStack(stamp, ownership))) {
    // The stamp lets this stack purge the job later, to make room for one of another kind.
    await handle.waitForEvaluations();
    const stopped = await handle.find();
    if (stopped?.Stop) await writeStamp(handle, stopped, ownership);
  }
}

/** One registration puts a multiregion job into each of its regions, but a stop reaches only one. */
function otherRegions(live: LiveJob | undefined, old: JobState, { ownership }: JobContext): string[] {
  const regions = (live?.Multiregion?.Regions ?? []).map(({ Name }) => Name).filter((name) => name !== live?.Region);
  return regions.some((region) => ownership.keeperOf(identityOf({ ...old, region }))) ? [] : regions;
}

const remove = (job: JobHandle, old: JobState) => (old.purgeOnDestroy ? job.purge() : job.stop());

async function removeCopy(handle: JobHandle, old: JobState, context: JobContext): Promise<void> {
  await remove(handle, old);
  await removeChildren(handle, old, context);
}

export async function removeChildren(handle: JobHandle, old: JobState, { client, log }: JobContext): Promise<void> {
  if (!old.deregisterOnDestroy || old.type === "service" || old.type === "system") return;

  const children = (await (old.stopChildren ? handle.children() : handle.children().catch(ignoring(403)))) ?? [];
  const running = children.filter(({ Status }) => Status !== "dead");
  if (old.stopChildren) {
    const doomed = old.purgeOnDestroy ? children : running;
    await Promise.all(doomed.map(({ ID }) => remove(new JobHandle(client, { ...handle.address, id: ID }), old)));
  } else if (running.length > 0) {
    const names = running.slice(0, 5).map(({ ID }) => ID);
    log.warn(
      `${counted(running.length, "job")} that it launched will keep running (${names.join(", ")}). Set stopChildren to stop them too.`,
    );
  }
}

import { finishes, type LiveJob } from "../api.ts";
import type { Action } from "../compare/decision.ts";
import { compareJob } from "../compare/facts.ts";
import { assertKnown } from "../dropped.ts";
import type { JobState, JobWriteContext } from "../fields.ts";
import { isRemade, markTaken, take } from "../ownership/rules.ts";
import { isOwnedBy, ownerOf } from "../ownership/stamp.ts";
import type { DesiredJob } from "../read/desired.ts";
import { register } from "../write/register.ts";

const MOST_ATTEMPTS = 8;

interface Outcome {
  action: Action;
  live: LiveJob | undefined;
  /** The job has a new version. */
  isNew: boolean;
  /** The new version follows one that the state knew nothing of. */
  followsUnknown: boolean;
  /** The index at which this resource stamped the job, if it did. */
  ownedAt: number | undefined;
}

/**
 * Compares, and registers the job if need be. It starts over whenever another write comes between.
 * A `retry` brings back a job that this same update has just taken down.
 */
export async function reconcile(
  desired: DesiredJob,
  context: JobWriteContext,
  purpose: "update" | "retry" = "update",
): Promise<Outcome> {
  const { handle } = desired;
  const state = purpose === "update" ? context.old : undefined;
  let comparison = await compareJob(desired, state, context);
  const { live: found, old } = comparison;
  if (found && old) await refuseOther(desired, found, old, context);

  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    let { action, live } = comparison;
    if (live && action !== "leave" && purpose === "update") await take(handle, live, old, context);
    if (action === "register" || action === "recreate") {
      await assertKnown(desired);
      live = await register(comparison, context);
      if (!live) {
        comparison = await compareJob(desired, state, context);
        continue;
      }
    }
    const isNew = live !== undefined && live.JobModifyIndex !== found?.JobModifyIndex;
    const isTaken = found !== undefined && !old && purpose === "update";
    const outcome = {
      action,
      live,
      isNew,
      followsUnknown: isNew && isTaken,
      ownedAt: isNew ? live?.JobModifyIndex : undefined,
    };
    return live && isTaken && !isNew ? { ...outcome, ...(await markTaken(handle, live, context)) } : outcome;
  }
  throw new Error(
    handle.address.region === "global"
      ? 'the job is in the region "global", where Nomad registers jobs only through one of that region\'s own agents'
      : "something else keeps changing the job; try again when it has settled",
  );
}

async function refuseOther({ handle }: DesiredJob, live: LiveJob, old: JobState, context: JobWriteContext) {
  if (!(await isRemade(handle, live, old))) return;
  // An update that was killed may have made it again, after Nomad had collected the last run.
  const isOwnRun =
    finishes(live) && live.CreateIndex > (old.createIndex ?? 0) && isOwnedBy(await ownerOf(handle, live), context.urn);
  if (!isOwnRun) context.ownership.reportRemade(`job "${live.ID}"`);
}

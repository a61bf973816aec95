import type { LiveJob } from "../api.ts";
import { checkJob } from "../check/index.ts";
import type { Action } from "../compare/decision.ts";
import { compareJob } from "../compare/facts.ts";
import { assertKnown } from "../dropped.ts";
import type { JobWriteContext } from "../fields.ts";
import { assertMayOverwrite, isRecreated, isThisStack, markTaken, takerOf } from "../ownership/rules.ts";
import { stampOn } from "../ownership/stamp.ts";
import type { DesiredJob } from "../read/desired.ts";
import { register, registerUnchanged } from "../write/register.ts";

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
  const { ownership } = context;
  const state = purpose === "update" ? context.old : undefined;
  let comparison = await compareJob(desired, state, context);
  const { live: found, old } = comparison;
  if (found && old?.createIndex && found.CreateIndex !== old.createIndex) {
    if (isRecreated(found, old, await stampOn(handle, found), ownership))
      ownership.reportRecreated(`job "${found.ID}"`);
  }

  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    let { action, live } = comparison;
    const meetsJob = action !== "leave" && purpose === "update";
    const isAsWanted = !comparison.facts.differs;
    const stamp = live && meetsJob ? await assertMayOverwrite(handle, { live, old, isAsWanted }, context) : undefined;
    const registers = action === "register" || action === "recreate";
    // An autoscaler's events would soon push out a stamp that is only an event, and the other stack would stop the job.
    const needsOwnVersion =
      live?.Type === "service" &&
      stamp?.isCurrent &&
      !isThisStack(stamp, ownership) &&
      (!old || takerOf(stamp, old, ownership));
    if (registers || needsOwnVersion) {
      await assertKnown(desired);
      if (registers && attempt === 0 && purpose === "update") await checkJob(desired, context);
      live = await (registers ? register : registerUnchanged)(comparison, context);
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
    // The program may have caught up with an edit that was made by hand, which has taken the stamp's place.
    const lacksStamp = isTaken || (stamp && !(stamp.isCurrent && stamp.generation === ownership.generation));
    return live && lacksStamp && !isNew ? { ...outcome, ...(await markTaken(handle, live, context)) } : outcome;
  }
  throw new Error(
    handle.address.region === "global"
      ? 'the job is in the region "global", where Nomad registers jobs only through one of that region\'s own agents'
      : "something else keeps changing the job; try again when it has settled",
  );
}

import { unnested } from "../../../http/errors.ts";
import { finishes, type LiveJob } from "../api.ts";
import { NOTHING_APPLIED } from "../compare/applied.ts";
import { type Action, decide } from "../compare/decision.ts";
import { droppedFields } from "../compare/dropped.ts";
import { Revision } from "../compare/revision.ts";
import type { Inputs, JobState, JobWriteContext } from "../fields.ts";
import { isRemade, markTaken, purgeRefusal, settleRace, take } from "../ownership/rules.ts";
import { isOwnedBy, ownerOf, stampOf } from "../ownership/stamp.ts";
import { type DesiredJob, redactorOf } from "../read/desired.ts";
import { withRedactedErrors } from "../redactor.ts";
import { submissionOf } from "./submission.ts";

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
 * Gathers the facts, decides, and registers the job if need be. It starts over whenever another write comes between.
 * A `retry` brings back a job that this same update has just taken down.
 */
export async function registerIfNeeded(
  desired: DesiredJob,
  inputs: Inputs,
  context: JobWriteContext,
  purpose: "update" | "retry" = "update",
): Promise<Outcome> {
  const { handle } = desired;
  const state = purpose === "update" ? context.old : undefined;
  const redactor = redactorOf(context, inputs, context.old);
  let revision = await Revision.of(desired, inputs, state, context);
  const { live: found, old } = revision;
  if (found && old) await refuseOther(desired, found, old, context);

  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    const action = decide(await withRedactedErrors(redactor, revision.facts(context)));
    let { live } = revision;
    if (live && action !== "leave" && purpose === "update") await take(handle, live, old, context);
    if (action === "register" || action === "recreate") {
      live = await withRedactedErrors(redactor, register(desired, revision, action, inputs, context));
      if (!live) {
        revision = await Revision.of(desired, inputs, state, context);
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

/** Gives the job as Nomad stored it, or nothing if another write came first. */
async function register(
  desired: DesiredJob,
  revision: Revision,
  action: Action,
  inputs: Inputs,
  context: JobWriteContext,
) {
  const { handle, salt } = desired;
  let over = revision.live;
  if (over && action === "recreate") {
    const refusal = revision.old ? undefined : await purgeRefusal(handle, over, revision.job, context.urn);
    if (refusal) throw new Error(refusal);
    // This fails for an invalid job, which must not cost the live one.
    await revision.edits();
    await handle.purge();
    over = undefined;
  }
  const Submission = submissionOf(desired, inputs, stampOf(context.urn, over), context);
  const reply = await handle.register({ Job: revision.job, Submission, PolicyOverride: inputs.policyOverride }, over);
  if (!reply) return undefined;
  if (reply.Warnings) context.log.warn(redactorOf(context, inputs).quoted(unnested(reply.Warnings).trim()));
  // The index in the reply is wrong when Nomad saw no change.
  const live = await handle
    .get()
    .then((now) => (revision.old ? now : settleRace(handle, over, now, context.urn)))
    .catch((error) => {
      // The job exists, and this is enough to find it again.
      const { id, namespace, region = handle.client.region } = handle.address;
      if (!context.old)
        context.checkpoint({ id, name: id, namespace, region, __applied: { ...NOTHING_APPLIED, salt } });
      throw error;
    });
  if (!live) return undefined;
  const dropped = await droppedFields(desired, live);
  if (dropped) context.log.warn(dropped);
  return live;
}

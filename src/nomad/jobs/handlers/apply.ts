import { unnested } from "../../../http/errors.ts";
import { isBatch, isParent, type LiveJob } from "../api.ts";
import { appliedAs, hasRun, isAsRecorded, NOTHING_APPLIED } from "../changes/applied.ts";
import { ignoresJob, Revision, withIgnoredAsLive } from "../changes/revision.ts";
import type { Applied, Inputs, JobState, JobWriteContext, Learned } from "../fields.ts";
import type { JobHandle } from "../handle.ts";
import { withRedactedErrors } from "../redactor.ts";
import { Rollout } from "../rollout/follow.ts";
import { restartIfFailed } from "../rollout/restart.ts";
import type { Goal } from "../rollout/verdict.ts";
import {
  type DesiredJob,
  desiredJob,
  goalOf,
  moveOf,
  redactorOf,
  submissionOf,
  warnOfRegion,
} from "../source/desired.ts";
import { identityOf, outputsOf } from "../state.ts";
import { removeJob } from "./remove.ts";

const MOST_ATTEMPTS = 8;

/** Creates or updates the job, and waits for it. With nothing to change, it resumes the wait. */
export async function applyJob(given: Inputs, context: JobWriteContext): Promise<Learned> {
  const { old, checkpoint } = context;
  const inputs = await withIgnoredAsLive(given, old, context);
  const desired = await desiredJob(inputs, old, context);
  warnOfRegion(desired, context);
  const move = old && moveOf(desired, old);
  const { jobspec = "", spec } = inputs;
  if (old && !move && hasRun(inputs, old)) return { jobspec };

  let { live, isNew } = await register(desired, inputs, old, context);
  const isUnproven =
    isNew || !old || asksForMore(inputs, old) || (!ignoresJob(context) && wasNeverAwaited(desired, live, old));
  const goal = isUnproven && !live.Stop && !isParent(live) ? goalOf(inputs) : undefined;
  if (!isNew && goal && (await restartIfFailed(desired, live, goal, inputs.policyOverride))) {
    ({ live } = await register(desired, inputs, undefined, context));
  } else if (!isNew && inputs.rerunIfDead && live.Status === "dead" && isBatch(live)) {
    context.log.warn("Nomad does not run a finished batch job again for rerunIfDead. Change triggers to do that.");
  }

  // A job that was left alone although it may differ is still measured against what was applied before.
  const before = !isNew && (live.Stop || ignoresJob(context)) ? old?.__applied : undefined;
  const __applied: Applied = before ? { ...before, isUnfinished: undefined } : appliedAs(live, desired);
  checkpoint({
    ...(await outputsOf(live, desired.handle, inputs)),
    ...(isNew && { deploymentId: "", deploymentStatus: "" }),
    id: live.ID,
    jobspec,
    spec,
    __applied: { ...__applied, isUnfinished: true },
  });

  // The engine replaces a job that moves, unless the move could not be seen when it asked.
  const isLeftBehind = move === "place" || (move === "id" && inputs.deregisterOnIdChange);
  if (old && isLeftBehind && !context.ownership.hasSuccessor(identityOf(old))) await removeJob(old, context);
  if (goal) await wait(desired, live, goal, inputs, context);
  return { __applied };
}

/** Whether the update is to reach something that the last one did not. */
const asksForMore = (inputs: Inputs, old: JobState) =>
  old.__applied?.isUnfinished || goalOf(inputs) !== goalOf(old) || inputs.promote !== old.promote;

/** Whether the program's edit is live already, as after an update that was killed, so that nobody saw how it ended. */
const wasNeverAwaited = ({ digest }: DesiredJob, live: LiveJob, old: JobState) =>
  digest !== old.__applied?.wanted && !isAsRecorded(live, old);

/** Registers the job unless the live one will do. It looks again whenever another write comes between. */
async function register(desired: DesiredJob, inputs: Inputs, old: JobState | undefined, context: JobWriteContext) {
  const { handle } = desired;
  const redactor = redactorOf(context, inputs, old);
  let revision = await Revision.of(desired, inputs, old, context);
  const found = revision.live;
  if (found && !context.old) context.ownership.tookOver();
  const outcome = (live: LiveJob) => ({ live, isNew: live.JobModifyIndex !== found?.JobModifyIndex });

  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    const { job, live } = revision;
    if (live && !(await withRedactedErrors(redactor, revision.isNeeded(context)))) return outcome(live);
    const Submission = submissionOf(inputs, desired.job, context);
    const request = { Job: job, Submission, PolicyOverride: inputs.policyOverride };
    const reply = await withRedactedErrors(redactor, handle.register(request, live));
    if (reply) {
      if (!context.old) context.checkpoint(barelyRegistered(handle));
      if (reply.Warnings) context.log.warn(redactor.quoted(unnested(reply.Warnings).trim()));
      // The index in the reply is wrong when Nomad saw no change.
      return outcome(await handle.get());
    }
    revision = await Revision.of(desired, inputs, old, context);
  }
  throw new Error(
    handle.address.region === "global"
      ? 'the job is in the region "global", where Nomad registers jobs only through one of that region\'s own agents'
      : "something else keeps changing the job; try again when it has settled",
  );
}

/** Enough to find a new job again, and to know that it was never waited for. */
const barelyRegistered = ({ address: { id, namespace, region }, client }: JobHandle): Learned => ({
  id,
  name: id,
  namespace,
  region: region ?? client.connection.region,
  __applied: { ...NOTHING_APPLIED, isUnfinished: true },
});

async function wait({ handle }: DesiredJob, live: LiveJob, goal: Goal, inputs: Inputs, context: JobWriteContext) {
  const rollout = new Rollout(
    handle,
    live,
    { goal, promote: inputs.promote, redactor: redactorOf(context, inputs) },
    context,
  );
  try {
    await rollout.follow();
  } finally {
    const late = rollout.glance();
    const now = await late.get().catch(() => live);
    const { ID = "", Status = "" } = rollout.deployment ?? {};
    context.checkpoint({ ...(await outputsOf(now, late, inputs)), deploymentId: ID, deploymentStatus: Status });
  }
}

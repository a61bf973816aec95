import { unnested } from "../../../http/errors.ts";
import { finishes, isParent, type LiveJob } from "../api.ts";
import { appliedAs, hasRun, NOTHING_APPLIED } from "../changes/applied.ts";
import { type Action, decide } from "../changes/decision.ts";
import { droppedFields } from "../changes/dropped.ts";
import { ignoresJob, Revision, withIgnoredAsLive } from "../changes/revision.ts";
import type { Applied, Inputs, JobState, JobWriteContext, Learned } from "../fields.ts";
import { isOwnedBy, ownerOf, purgeRefusal, stamp, stampOf } from "../owner.ts";
import { withRedactedErrors } from "../redactor.ts";
import { Rollout } from "../rollout/follow.ts";
import { restartIfFailed } from "../rollout/restart.ts";
import type { Goal } from "../rollout/verdict.ts";
import { type DesiredJob, desiredJob, goalOf, moveOf, redactorOf, warnOfRegion } from "../source/desired.ts";
import { submissionOf } from "../source/submission.ts";
import { hideForeignValues, identityOf, outputsOf } from "../state.ts";
import { removeJob } from "./remove.ts";

const MOST_ATTEMPTS = 8;

/** Creates or updates the job, and waits for it. With nothing to change, it resumes the wait. */
export async function applyJob(given: Inputs, context: JobWriteContext): Promise<Learned> {
  const { old, checkpoint } = context;
  const inputs = await withIgnoredAsLive(given, old, context);
  const { jobspec = "", spec } = inputs;
  if (old && hasRun(inputs, old)) return { jobspec };
  const desired = await desiredJob(inputs, old, context);
  warnOfRegion(desired, context);

  const first = await converge(desired, inputs, old, context);
  let { live } = first;
  if (!live) return { jobspec };
  const { action, isNew, ownedAt, replacedOther } = first;
  const goal = (isNew || action !== "leave") && !live.Stop && !isParent(live) ? goalOf(inputs) : undefined;
  if (!isNew && goal && (await restartIfFailed(desired, live, goal, inputs.policyOverride, context))) {
    live = (await converge(desired, inputs, undefined, context)).live ?? live;
  } else if (!isNew && inputs.rerunIfDead && live.Status === "dead" && finishes(live)) {
    context.log.warn("Nomad does not run a finished batch job again for rerunIfDead. Change triggers to do that.");
  }

  const redactor = redactorOf(context, inputs, old);
  const hadSecrets = redactor.hasSecrets || redactor.distrustsLive || replacedOther;
  // A job that was left alone although it may differ is still measured against what was applied before.
  const before = !isNew && (live.Stop || ignoresJob(context)) ? old?.__applied : undefined;
  const __applied: Applied = before ? { ...before, isUnfinished: undefined } : appliedAs(live, desired, hadSecrets);
  checkpoint({
    ...(isNew && { deploymentId: "", deploymentStatus: "" }),
    id: live.ID,
    jobspec,
    spec,
    __ownedAt: ownedAt ?? old?.__ownedAt,
    __applied: { ...__applied, isUnfinished: true },
  });
  const record = async (now: LiveJob, handle = desired.handle) => {
    const outputs = await outputsOf(now, handle, inputs);
    if (before || now.Version !== live.Version)
      hideForeignValues(outputs, redactorOf(context, { ...inputs, __applied }), context);
    checkpoint(outputs);
  };
  await record(live);

  // The engine replaces a job that moves, unless the move could not be seen when it asked.
  const move = old && moveOf(desired, old);
  const isLeftBehind = move === "place" || (move === "id" && inputs.deregisterOnIdChange);
  if (old && isLeftBehind && !context.ownership.isClaimed(identityOf(old))) await removeJob(old, context);
  if (goal) await wait(desired, live, goal, inputs, context, record);
  return { __applied };
}

interface Outcome {
  action: Action;
  live: LiveJob | undefined;
  /** The job has a new version. */
  isNew: boolean;
  /** The new version follows one that the state knew nothing of. */
  replacedOther: boolean;
  /** The index at which this resource stamped the job, if it did. */
  ownedAt: number | undefined;
}

/** Gathers the facts, decides, and registers the job if need be. It starts over whenever another write comes between. */
async function converge(
  desired: DesiredJob,
  inputs: Inputs,
  old: JobState | undefined,
  context: JobWriteContext,
): Promise<Outcome> {
  const { handle } = desired;
  const redactor = redactorOf(context, inputs, old);
  let revision = await Revision.of(desired, inputs, old, context);
  const found = revision.live;
  const isRecorded = revision.old !== undefined;

  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    const action = decide(await withRedactedErrors(redactor, revision.facts(context)));
    let { live } = revision;
    if (action === "register" || action === "recreate") {
      live = await withRedactedErrors(redactor, register(desired, revision, action, inputs, context));
      if (!live) {
        revision = await Revision.of(desired, inputs, old, context);
        continue;
      }
    }
    const isNew = live !== undefined && live.JobModifyIndex !== found?.JobModifyIndex;
    let ownedAt = isNew ? live?.JobModifyIndex : undefined;
    if (live && !isNew && !isRecorded) ({ live, ownedAt } = await takeOver(desired, live, context));
    return { action, live, isNew, ownedAt, replacedOther: isNew && found !== undefined && !isRecorded };
  }
  throw new Error(
    handle.address.region === "global"
      ? 'the job is in the region "global", where Nomad registers jobs only through one of that region\'s own agents'
      : "something else keeps changing the job; try again when it has settled",
  );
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
    // An invalid job must not cost the live one.
    await revision.edits();
    await handle.purge();
    over = undefined;
  }
  const Submission = submissionOf(desired, inputs, stampOf(context.urn, over), context);
  const reply = await handle.register({ Job: revision.job, Submission, PolicyOverride: inputs.policyOverride }, over);
  if (!reply) return undefined;
  if (!context.old) {
    // This is enough to find the job again if the next request fails, and to know that it was never waited for.
    const { id, namespace, region = handle.client.connection.region } = handle.address;
    context.checkpoint({
      id,
      name: id,
      namespace,
      region,
      __applied: { ...NOTHING_APPLIED, salt, isUnfinished: true },
    });
  }
  if (reply.Warnings) context.log.warn(redactorOf(context, inputs).quoted(unnested(reply.Warnings).trim()));
  // The index in the reply is wrong when Nomad saw no change.
  const live = await handle.get();
  const dropped = await droppedFields(desired, live);
  if (dropped) context.log.warn(dropped);
  return live;
}

/** Stamps a job that already is what the program asks for, so that the stack that had it no longer deletes it. */
async function takeOver({ handle }: DesiredJob, live: LiveJob, { urn, log }: JobWriteContext) {
  const owner = await ownerOf(handle, live);
  const ownedAt = Math.max(live.JobModifyIndex, owner?.since ?? 0);
  // A stamp gives a system job a new version, which is worth it only to take the job from another stack.
  if (owner ? isOwnedBy(owner, urn) : live.Type === "system") return { live, ownedAt };
  const index = await stamp(handle, live, urn);
  if (index) return { live: await handle.get(), ownedAt: index };
  if (owner) {
    log.warn(
      `The job could not be marked as this stack's, so ${owner.stack} can delete it until this stack next changes it.`,
    );
  }
  return { live, ownedAt };
}

async function wait(
  { handle }: DesiredJob,
  live: LiveJob,
  goal: Goal,
  inputs: Inputs,
  context: JobWriteContext,
  record: (now: LiveJob, handle: DesiredJob["handle"]) => Promise<void>,
) {
  const redactor = redactorOf(context, inputs);
  const rollout = new Rollout(handle, live, { goal, promote: inputs.promote, redactor }, context);
  const finish = async () => {
    const { ID = "", Status = "" } = rollout.deployment ?? {};
    context.checkpoint({ deploymentId: ID, deploymentStatus: Status });
    const brief = rollout.briefHandle();
    await record((await brief.find()) ?? live, brief);
  };
  await rollout.follow().catch(async (error) => {
    await finish().catch(() => undefined);
    throw error;
  });
  await finish();
}

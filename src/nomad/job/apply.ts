import { ignoring } from "../../http/errors.ts";
import { isBatch, isTemplate, type LiveJob } from "./api.ts";
import type { Inputs, JobContext, JobState, JobWriteContext, Learned } from "./fields.ts";
import type { JobHandle } from "./handle.ts";
import { goalOf, type Intent, intentOf, submissionOf, veilOf } from "./intent.ts";
import { removeJob } from "./remove.ts";
import { appliedAs, hasRun, ignoresJob, moveOf, Revision } from "./revision.ts";
import { Rollout } from "./rollout/follow.ts";
import { hasFailed, judgeDeployment, runOf } from "./rollout/verdict.ts";
import { identityOf, outputsOf } from "./state.ts";
import { veiled } from "./veil.ts";

const MOST_ATTEMPTS = 8;

/** Creates or updates the job, and waits for it. With nothing to change, it resumes the wait. */
export async function applyJob(
  inputs: Inputs,
  context: JobWriteContext & { old: JobState | undefined },
): Promise<Learned> {
  const { old, log, checkpoint } = context;
  const intent = await intentOf(inputs, old, context);
  const { handle } = intent;
  const move = old && moveOf(intent, old);
  if (old && !move && hasRun(inputs, old)) return { namespace: old.namespace };

  const veil = veilOf(context, inputs, old);
  const goal = goalOf(inputs);
  let { live, isNew } = await veiled(veil, register(intent, inputs, old, context));
  const isAsked =
    !old || isNew || old.__applied?.isUnfinished || goal !== goalOf(old) || inputs.promote !== old.promote;
  const waits = goal !== undefined && isAsked && !live.Stop && !isTemplate(live);
  if (waits && !isNew && (await restartIfFailed(handle, live, goal === "complete"))) {
    ({ live } = await veiled(veil, register(intent, inputs, undefined, context)));
  } else if (!isNew && inputs.rerunIfDead && live.Status === "dead" && isBatch(live)) {
    log.warn("Nomad does not run a finished batch job again for rerunIfDead. Change triggers to run it again.");
  }

  // A job that was left as it is, though it differs, must still count as drifted.
  const isLeft = !isNew && old?.__applied?.wanted === intent.digest && (live.Stop || ignoresJob(context));
  const __applied = isLeft && old.__applied ? { ...old.__applied, isUnfinished: undefined } : appliedAs(live, intent);
  const registered = { id: live.ID, ...(await outputsOf(live, handle, inputs)), __applied };
  const noDeployment = isNew && { deploymentId: "", deploymentStatus: "" };
  checkpoint({ ...registered, ...noDeployment, __applied: { ...__applied, isUnfinished: true } });

  // The engine replaces a job that moves, unless the move was still unknown when it asked.
  if (
    old &&
    (move === "place" || (move && inputs.deregisterOnIdChange)) &&
    !context.ownership.hasSuccessor(identityOf(old))
  ) {
    await removeJob(old, context);
  }
  if (!waits) return registered;

  const rollout = new Rollout(handle, live, { goal, promote: inputs.promote, veil }, context);
  try {
    await rollout.follow();
  } finally {
    const late = handle.within(2_000);
    const now = await late.get().catch(() => live);
    const { ID = "", Status = "" } = rollout.deployment ?? {};
    checkpoint({ ...(await outputsOf(now, late, inputs)), deploymentId: ID, deploymentStatus: Status });
  }
  return { __applied };
}

/** Registers the job unless the live one will do. It looks again whenever another write comes between. */
async function register(intent: Intent, inputs: Inputs, old: JobState | undefined, context: JobContext) {
  const { handle } = intent;
  let first: { live: LiveJob | undefined } | undefined;
  const outcome = (live: LiveJob) => ({ live, isNew: live.JobModifyIndex !== first?.live?.JobModifyIndex });

  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    const revision = await Revision.of(intent, inputs, old, context);
    const { job, live } = revision;
    first ??= revision;
    if (!context.declared && first.live) context.ownership.tookOver();
    if (live && !(await revision.isNeeded(context))) return outcome(live);

    const request = { Job: job, Submission: submissionOf(inputs, context), PolicyOverride: inputs.policyOverride };
    const reply = await handle.register(request, live);
    if (reply?.Warnings) context.log.warn(veilOf(context, inputs).quoted(reply.Warnings.trim()));
    // The index in the reply is wrong when Nomad saw no change.
    if (reply) return outcome(await handle.get());
  }
  throw new Error("something else keeps changing the job; try again when it has settled");
}

/**
 * Nomad does nothing when it is given a failed job again. So a deployment is restarted by scaling to the same count,
 * which spares healthy allocations, and a job that is dead anyway is stopped, to be registered anew.
 */
async function restartIfFailed(handle: JobHandle, live: LiveJob, mustComplete: boolean): Promise<boolean> {
  const deployment = await handle.deploymentOf(live);
  if (deployment) {
    const [group] = live.TaskGroups ?? [];
    if (!group || judgeDeployment(deployment, "healthy") !== "failed") return false;
    const body = { Target: { Group: group.Name }, Count: group.Count, Message: "Retrying a failed deployment" };
    await handle.client.post(handle.url("scale"), body, handle.options()).catch(ignoring(/active deployment/));
    return true;
  }
  if (live.Status !== "dead" || (isBatch(live) && !mustComplete)) return false;
  const { allocations } = runOf(live, [], await handle.allocations());
  if (allocations.length > 0 && !allocations.some(hasFailed)) return false;
  await handle.stop();
  return true;
}

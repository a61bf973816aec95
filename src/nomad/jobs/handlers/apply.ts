import { finishes, isParent, type LiveJob } from "../api.ts";
import { appliedAs, hasRun } from "../applied.ts";
import { replacesJob } from "../compare/move.ts";
import { assertStored } from "../dropped.ts";
import type { Inputs, JobWriteContext, Learned } from "../fields.ts";
import type { JobHandle } from "../handle.ts";
import { masked } from "../mask/masked.ts";
import { goalOf, ignoresJob } from "../options.ts";
import { claimNewJob } from "../ownership/rules.ts";
import { type DesiredJob, readJob, warnOfRegion } from "../read/desired.ts";
import { withIgnoredAsLive } from "../read/ignored.ts";
import { hideForeignValues, outputsOf, summaryOf } from "../state.ts";
import { Rollout } from "../watch/follow.ts";
import { reconcile } from "./reconcile.ts";
import { restartIfFailed } from "./restart.ts";

const UNSEEN_MOVE =
  "the job's ID, namespace or region has changed, which Pulumi could not see when it planned this update. " +
  "Nothing was changed. Run `pulumi up` again to replace the job, with `--replace <urn>` if this repeats.";

/** Creates or updates the job, and waits for it. With nothing to change, it resumes the wait. */
export async function applyJob(given: Inputs, context: JobWriteContext): Promise<Learned> {
  const { old } = context;
  const inputs = await withIgnoredAsLive(given, old, context);
  if (old && hasRun(inputs, old, context)) return { jobspec: inputs.jobspec ?? "" };
  const desired = await readJob(inputs, old, context);
  return masked(desired.mask, context, (context) => apply(desired, context));
}

async function apply(desired: DesiredJob, context: JobWriteContext): Promise<Learned> {
  const { old, checkpoint } = context;
  const { inputs } = desired;
  const { jobspec = "", spec } = inputs;
  // An update's state holds one job, so a failure halfway would lose track of the other.
  if (old && replacesJob(desired, old)) throw new Error(UNSEEN_MOVE);
  warnOfRegion(desired, context);
  if (!old) await claimNewJob(desired.handle, context);
  const { live, isNew, goal, ownedAt, followsUnknown } = await start(desired, context);
  if (!live) return { jobspec };

  const liveMask = desired.mask.with({ mayLiveBeSecret: followsUnknown });
  // A job that was left alone although it may differ is still measured against what was applied before.
  const before = !isNew && (live.Stop || ignoresJob(context)) ? old?.__applied : undefined;
  const __applied = before ?? appliedAs(live, desired, liveMask.guardsLive);
  const deployment = isNew && { deploymentId: "", deploymentStatus: "" };
  checkpoint({ id: live.ID, jobspec, spec, ...deployment, __applied, __ownedAt: ownedAt ?? old?.__ownedAt });
  const record = async (now: LiveJob, handle: JobHandle) => {
    if (before || now.Version !== live.Version) hideForeignValues(summaryOf(now), liveMask, context);
    checkpoint(summaryOf(now));
    checkpoint(await outputsOf(now, handle, inputs));
  };
  await record(live, desired.handle);
  if (isNew || context.isUnfinished) assertStored(desired, live, context.log);
  if (!goal) return { __applied };

  const wait = { goal, promote: inputs.promote, failFast: inputs.failFast, mask: desired.mask };
  const rollout = new Rollout(desired.handle, live, wait, context);
  const recordEnd = async () => {
    checkpoint({ deploymentId: rollout.deployment?.ID ?? "", deploymentStatus: rollout.deployment?.Status ?? "" });
    const handle = rollout.briefHandle();
    await record((await handle.find()) ?? live, handle);
  };
  await rollout.follow().then(recordEnd, async (error) => {
    await recordEnd().catch(() => undefined);
    throw error;
  });
  return { __applied };
}

/** Registers the job, or gives a failed one another try, and says what to wait for. */
async function start(desired: DesiredJob, context: JobWriteContext) {
  const { inputs } = desired;
  const outcome = await reconcile(desired, context);
  const { action, live, isNew } = outcome;
  const goal = live && (isNew || action !== "leave") && !live.Stop && !isParent(live) ? goalOf(inputs) : undefined;
  if (!live || isNew) return { ...outcome, goal };
  if (goal && (await restartIfFailed(desired, live, goal, inputs.policyOverride, context))) {
    const retry = await reconcile(desired, context, "retry");
    return { ...outcome, goal, live: retry.live, ownedAt: retry.ownedAt ?? outcome.ownedAt };
  }
  if (inputs.rerunIfDead && live.Status === "dead" && finishes(live)) {
    context.log.warn("Nomad does not run a finished batch job again for rerunIfDead. Change triggers to do that.");
  }
  return { ...outcome, goal };
}

import { isRefusal, unnested } from "../../../http/errors.ts";
import { isUnavailable } from "../../../http/retry.ts";
import { messageOf } from "../../../model/errors.ts";
import { asBag, mapValues } from "../../../model/value.ts";
import { isParent, kindOf, type Plan } from "../api.ts";
import { hasRun, isAsRecorded } from "../applied.ts";
import { checkJob, lastingFailures, refuseErrors } from "../check/index.ts";
import { type Comparison, compareJob } from "../compare/facts.ts";
import { moveOf } from "../compare/move.ts";
import { editsOf, planOf } from "../compare/revision.ts";
import { assertKnown } from "../dropped.ts";
import { endpointsOf, hasPorts } from "../endpoints.ts";
import { type Inputs, type JobContext, type JobState, type Learned, outputs as outputFields } from "../fields.ts";
import { masked } from "../mask/masked.ts";
import { goalOf } from "../options.ts";
import { assertMayOverwrite, claimNewJob, isForeign, purgeRefusal } from "../ownership/rules.ts";
import { type DesiredJob, readJob, warnOfRegion } from "../read/desired.ts";
import { withIgnoredAsLive } from "../read/ignored.ts";
import { describeEdits, describeOutcome, describePlacementFailures, indented } from "../report.ts";
import { hideForeignValues, outputsOf } from "../state.ts";
import { hasCanaries } from "../watch/verdict.ts";

const NOT_THERE_YET = /nonexistent (namespace|node pool) "[^"]*"/;
const NO_DIFF = "Nomad cannot list the changes to a job whose sidecar_task has an unnamed identity.";

/** Logs what `nomad job plan` would say, and gives the outputs that are certain. */
export async function previewJob(given: Inputs, old: JobState | undefined, context: JobContext): Promise<Learned> {
  if (old && hasRun(given, old, context)) return recordedOutputs(old, given);
  const desired = await withIgnoredAsLive(given, old, context)
    .then((inputs) => readJob(inputs, old, context))
    .catch(withoutPlan(context));
  if (!desired) return {};
  return masked(desired.mask, context, async (context) => {
    warnOfRegion(desired, context);
    const certain = certainOutputs(desired, old);
    return (await preview(desired, certain, old, context).catch(withoutPlan(context))) ?? certain;
  });
}

/** A `catch` handler for what the update may still create, and for a token that may only read. */
const withoutPlan =
  ({ log }: JobContext) =>
  (error: unknown): undefined => {
    if (isRefusal(error, NOT_THERE_YET)) log.info(`There is no plan yet: ${NOT_THERE_YET.exec(error.message)?.[0]}.`);
    else if (isRefusal(error, 403) || (error instanceof Error && isUnavailable(error)))
      log.warn(`There is no plan: ${messageOf(error)}`);
    else throw error;
  };

function certainOutputs(desired: DesiredJob, old: JobState | undefined): Learned {
  const { job, handle } = desired;
  const hasNoEndpoints = !hasPorts(job) && !old?.endpoints?.length && !old?.canaryEndpoints?.length;
  return {
    name: job.ID,
    namespace: handle.address.namespace,
    type: job.Type || "service",
    parentId: "",
    ...(old && !moveOf(desired, old) && { region: old.region }),
    ...(hasNoEndpoints && { endpoints: [], canaryEndpoints: [] }),
  };
}

async function preview(desired: DesiredJob, certain: Learned, old: JobState | undefined, context: JobContext) {
  const { log } = context;
  const { inputs, handle, mask } = desired;
  const comparison = await compareJob(desired, old, context).catch(async (error) => {
    // Errors in the job itself can be found without a cluster or a namespace.
    await refuseErrors(desired, old, context);
    throw error;
  });
  const { live, action } = comparison;
  if (!comparison.old) await claimNewJob(handle, context);
  if (live && action !== "leave")
    await assertMayOverwrite(handle, { live, old: comparison.old, isAsWanted: !comparison.facts.differs }, context);
  if (action === "register" || action === "recreate") return { ...certain, ...(await showPlan(comparison, context)) };
  if (context.isUnfinished) log.info("The last update of this job did not finish. This one takes it up again.");
  if (!live) return old ? recordedOutputs(old, inputs) : certain;
  if (action === "resume" && goalOf(inputs)) {
    const deployment = inputs.promote ? await handle.deploymentOf(live) : undefined;
    if (deployment && hasCanaries(deployment)) log.info(promotion(`of deployment ${deployment.ID.slice(0, 8)}`));
    return certain;
  }
  const outputs = await outputsOf(live, handle, inputs);
  if (live.JobModifyIndex !== old?.__applied?.index) hideForeignValues(outputs, mask, context);
  return outputs;
}

const promotion = (which: string) => `The update will promote the canaries ${which} once they are healthy.`;

/** An update that leaves the job alone keeps the outputs that are not inputs. */
const recordedOutputs = (old: JobState, { jobspec = "" }: Inputs): Learned => ({
  ...mapValues(outputFields, (_, key) => asBag(old)[key]),
  jobspec,
});

/** Logs the plan, and gives the endpoints if no allocation will move. */
async function showPlan(comparison: Comparison, context: JobContext): Promise<Learned> {
  const { log } = context;
  const { desired, live, old, action } = comparison;
  const { inputs, job, handle } = desired;
  await assertKnown(desired, log);
  await checkJob(desired, context);
  if (live && action === "recreate") {
    // A job that still runs and is someone else's has been warned of already.
    const refusal = live.Stop && !old && (await purgeRefusal(handle, live, job, context.ownership));
    const purge = `Nomad cannot turn a ${kindOf(live)} job into a ${kindOf(job)} job, so "${job.ID}" is purged first, with its history.`;
    log.warn(refusal || purge);
  }

  const isOthers =
    !old || (live && !isAsRecorded(live, old) && (await isForeign(handle, live, old, context.ownership)));
  const mask = desired.mask.with({ mayLiveBeSecret: isOthers });
  const plan = comparison.plan ?? (await planOf(comparison));
  // Nomad keeps a stopped job for hours, and compares a new one of the same ID with it.
  const isNew = !live || (live.Stop && !old);
  const known = isNew ? undefined : editsOf(comparison, plan);
  const edits = known ? describeEdits(known, mask) : [isNew ? "+ new job" : NO_DIFF];
  // The scheduler's figures for a periodic or parameterized job are those of one launch.
  const outcome = isParent(job) || action === "recreate" ? [] : describeOutcome(plan);
  log.info(indented(`Plan for job "${job.ID}":`, [...edits, ...outcome]));
  if (inputs.promote && plans(plan, "Canary")) log.info(promotion("of the new version"));
  for (const line of describePlacementFailures(await lastingFailures(plan, desired, context), mask)) log.warn(line);
  if (plan.Warnings) log.warn(unnested(plan.Warnings).trim());

  const moves = plans(plan, "Place", "Stop", "Migrate", "DestructiveUpdate", "Canary");
  const isSettled = live && old && !context.isUnfinished && !inputs.promote;
  return isSettled && !moves && action === "register" ? endpointsOf(handle, live) : {};
}

const plans = ({ Annotations }: Plan, ...kinds: string[]) =>
  Object.values(Annotations?.DesiredTGUpdates ?? {}).some((counts) => kinds.some((kind) => counts[kind]));

import { isRefusal, unnested } from "../../../http/errors.ts";
import { isUnavailable } from "../../../http/retry.ts";
import { messageOf } from "../../../model/errors.ts";
import { asBag, mapValues } from "../../../model/value.ts";
import { isParent, kindOf, type Plan } from "../api.ts";
import { hasRun, isAsRecorded } from "../applied.ts";
import { type Comparison, compareJob } from "../compare/facts.ts";
import { moveOf } from "../compare/move.ts";
import { editsOf, planOf } from "../compare/revision.ts";
import { droppedFields } from "../dropped.ts";
import { endpointsOf, hasPorts } from "../endpoints.ts";
import { type Inputs, type JobContext, type JobState, type Learned, outputs as outputFields } from "../fields.ts";
import { goalOf } from "../options.ts";
import { isForeign, purgeRefusal, take } from "../ownership/rules.ts";
import { readJob, redactorOf, warnOfRegion } from "../read/desired.ts";
import { withIgnoredAsLive } from "../read/ignored.ts";
import { withRedactedErrors } from "../redactor.ts";
import { describeEdits, describeOutcome, describePlacementFailures, indented } from "../report.ts";
import { hideForeignValues, outputsOf } from "../state.ts";
import { hasCanaries } from "../watch/verdict.ts";

const NOT_THERE_YET = /nonexistent (namespace|node pool) "[^"]*"/;
const NO_DIFF = "Nomad cannot list the changes to a job whose sidecar_task has an unnamed identity.";

/** Logs what `nomad job plan` would say, and gives the outputs that are certain. */
export async function previewJob(given: Inputs, old: JobState | undefined, context: JobContext): Promise<Learned> {
  const { log } = context;
  let certain: Learned = {};
  if (old && hasRun(given, old, context)) return recordedOutputs(old, given);
  try {
    const inputs = await withIgnoredAsLive(given, old, context);
    const desired = await readJob(inputs, old, context);
    const { job, handle, redactor } = desired;
    warnOfRegion(desired, context);
    certain = {
      name: job.ID,
      namespace: handle.address.namespace,
      type: job.Type || "service",
      parentId: "",
      ...(old && !moveOf(desired, old) && { region: old.region }),
      ...(!hasPorts(job) &&
        !(old?.endpoints?.length || old?.canaryEndpoints?.length) && { endpoints: [], canaryEndpoints: [] }),
    };

    const comparison = await withRedactedErrors(redactor, compareJob(desired, old, context));
    const { live, action } = comparison;
    if (live && action !== "leave") await take(handle, live, comparison.old, context);
    if (action === "register" || action === "recreate") {
      return {
        ...certain,
        ...(await withRedactedErrors(redactor, showPlan(comparison, old, context))),
      };
    }
    if (context.isUnfinished) log.info("The last update of this job did not finish. This one takes it up again.");
    if (!live) return old ? recordedOutputs(old, inputs) : certain;
    if (action === "resume" && goalOf(inputs)) {
      const deployment = inputs.promote ? await handle.deploymentOf(live) : undefined;
      if (deployment && hasCanaries(deployment)) log.info(promotion(`of deployment ${deployment.ID.slice(0, 8)}`));
      return certain;
    }
    const outputs = await outputsOf(live, handle, inputs);
    if (live.JobModifyIndex !== old?.__applied?.index) hideForeignValues(outputs, redactor, context);
    return outputs;
  } catch (error) {
    if (isRefusal(error, NOT_THERE_YET)) log.info(`There is no plan yet: ${NOT_THERE_YET.exec(error.message)?.[0]}.`);
    else if (isRefusal(error, 403) || (error instanceof Error && isUnavailable(error)))
      log.warn(`There is no plan: ${messageOf(error)}`);
    else throw error;
  }
  return certain;
}

const promotion = (which: string) => `The update will promote the canaries ${which} once they are healthy.`;

/** An update that leaves the job alone keeps the outputs that are not inputs. */
const recordedOutputs = (old: JobState, { jobspec = "" }: Inputs): Learned => ({
  ...mapValues(outputFields, (_, key) => asBag(old)[key]),
  jobspec,
});

/** Logs the plan, and gives the endpoints if no allocation will move. */
async function showPlan(comparison: Comparison, old: JobState | undefined, context: JobContext): Promise<Learned> {
  const { log } = context;
  const { desired, live, action } = comparison;
  const { inputs, job, handle } = desired;
  const dropped = await droppedFields(desired);
  if (dropped) log.warn(dropped);
  if (live && action === "recreate") {
    // A job that still runs may be about to be deleted by this replacement, which stamps it as this stack's.
    const refusal = live.Stop && !comparison.old && (await purgeRefusal(handle, live, job, context.urn));
    const purge = `Nomad cannot turn a ${kindOf(live)} job into a ${kindOf(job)} job, so "${job.ID}" is purged first, with its history.`;
    log.warn(refusal || purge);
  }

  const redactor = redactorOf(context, inputs, old);
  const hasChanged = live && comparison.old && !isAsRecorded(live, comparison.old);
  redactor.distrustsLive ||=
    !comparison.old || Boolean(hasChanged && (await isForeign(handle, live, comparison.old, context.urn)));
  const plan = comparison.plan ?? (await planOf(comparison));
  const known = editsOf(comparison, plan);
  const edits = known ? describeEdits(known, redactor) : [live ? NO_DIFF : "+ new job"];
  // The scheduler's figures for a periodic or parameterized job are those of one launch.
  const outcome = isParent(job) || action === "recreate" ? [] : describeOutcome(plan);
  log.info(indented(`Plan for job "${job.ID}":`, [...edits, ...outcome]));
  if (inputs.promote && plans(plan, "Canary")) log.info(promotion("of the new version"));
  for (const line of describePlacementFailures(plan.FailedTGAllocs, redactor)) log.warn(line);
  if (plan.Warnings) log.warn(redactor.quoted(unnested(plan.Warnings).trim()));

  const moves = plans(plan, "Place", "Stop", "Migrate", "DestructiveUpdate", "Canary");
  const isSettled = live && comparison.old && !context.isUnfinished && !inputs.promote;
  return isSettled && !moves && action === "register" ? endpointsOf(handle, live) : {};
}

const plans = ({ Annotations }: Plan, ...kinds: string[]) =>
  Object.values(Annotations?.DesiredTGUpdates ?? {}).some((counts) => kinds.some((kind) => counts[kind]));

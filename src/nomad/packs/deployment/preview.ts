import { ApiError, isRefusal } from "../../../http/errors.ts";
import { isUnavailable } from "../../../http/retry.ts";
import { messageOf } from "../../../model/errors.ts";
import { previewJob } from "../../jobs/handlers/preview.ts";
import type { Inputs, Learned, PackContext, PackState } from "../fields.ts";
import { forEachJob } from "./job-context.ts";
import { assertNewJobsMayBeWritten, withClaims } from "./ownership.ts";
import { deploymentIn } from "./record.ts";
import { renderPack } from "./render.ts";
import { stepsOf } from "./steps.ts";

/** Logs the plan of each job that is to change, and gives the outputs that are certain. */
export async function previewPack(inputs: Inputs, old: PackState | undefined, context: PackContext): Promise<Learned> {
  const { log } = context;
  let certain: Learned = {};
  try {
    const { jobs, facts, doOutputsVary, warnings } = await renderPack(inputs, old, context);
    certain = { ...facts, outputs: doOutputsVary ? undefined : facts.outputs };
    for (const warning of warnings) log.warn(warning);
    if (old?.commit && facts.commit && old.commit !== facts.commit) {
      log.info(`The pack moves from commit ${old.commit.slice(0, 12)} to ${facts.commit.slice(0, 12)}.`);
    }

    const { steps, removed } = await stepsOf(jobs, deploymentIn(old).jobs, context);
    const due = steps.filter(({ isDue }) => isDue);
    await withClaims(steps, context, async () => {
      await assertNewJobsMayBeWritten(steps);
      await forEachJob(due, (step) => previewJob(step.inputs, step.old?.state, step.context));
    });
    for (const { state } of removed) log.info(`Job "${state.id}" is no longer in the pack, and will be stopped.`);
    if (removed.length === 0 && steps.every((step) => !step.isDue && step.template === step.old?.template))
      certain.jobs = old?.jobs;
  } catch (error) {
    if (!mayComeLater(error)) throw error;
    log.warn(`There is no plan: ${messageOf(error)}`);
  }
  return certain;
}

/** This update may create the cluster, or what a template looks up in it. A preview's token may also be read-only. */
function mayComeLater(error: unknown): boolean {
  if (error instanceof AggregateError) return error.errors.every(mayComeLater);
  if (!(error instanceof Error)) return false;
  if (error instanceof ApiError && (isRefusal(error, 403) || isRefusal(error, 404))) return true;
  return isUnavailable(error) || mayComeLater(error.cause);
}

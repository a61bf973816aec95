import type { Learned as JobLearned, JobState } from "../../jobs/fields.ts";
import { applyJob } from "../../jobs/handlers/apply.ts";
import { refuseBrokenJob } from "../../jobs/handlers/preflight.ts";
import type { Inputs, Learned, PackWriteContext } from "../fields.ts";
import { forEachJob } from "./job-context.ts";
import { assertNewJobsMayBeWritten, withClaims } from "./ownership.ts";
import { type DeployedJob, deploymentIn, recordOf } from "./record.ts";
import { removeJobs } from "./remove.ts";
import { renderPack } from "./render.ts";
import { type Step, stepsOf } from "./steps.ts";

/**
 * Registers the jobs that have changed and waits for them. Only then does it stop those that the pack no longer has.
 * Nothing is written until every job has been checked, and each new one is known not to be someone else's.
 */
export async function applyPack(inputs: Inputs, context: PackWriteContext): Promise<Learned> {
  const { old, log } = context;
  const { jobs, facts, seed, outputsTime, warnings } = await renderPack(inputs, old, context);
  for (const warning of warnings) log.warn(warning);
  const { steps, removed } = await stepsOf(jobs, deploymentIn(old).jobs, context);
  const due = steps.filter(({ isDue }) => isDue);
  // A lone job is checked as it is registered.
  if (due.length > 1) await forEachJob(due, (step) => refuseBrokenJob(step.inputs, step.old?.state, step.context));

  const reached = new Map(
    steps.map((step) => [step, step.old && !step.isDue ? deployed(step, step.old.state) : step.old]),
  );
  const remaining = new Set(removed);
  let hasWritten = false;
  const learned = (): Learned => {
    const all = [...reached.values(), ...remaining].filter((job) => job !== undefined);
    return { id: facts.name, ...facts, ...recordOf({ seed, outputsTime, jobs: all }) };
  };

  const apply = (step: Step) =>
    applyStep(step, (job) => {
      reached.set(step, job);
      hasWritten = true;
    });
  const forget = (job: DeployedJob) => {
    log.info(`Job "${job.state.id}" is no longer in the pack.`);
    remaining.delete(job);
    hasWritten = true;
  };
  try {
    await withClaims(steps, context, async () => {
      await assertNewJobsMayBeWritten(steps);
      await forEachJob(due, apply);
      // `deregisterOnDestroy` applies only when the resource is deleted, and this is an update.
      await removeJobs(removed, { ...inputs, deregisterOnDestroy: true }, context, forget);
    });
  } catch (error) {
    if (hasWritten) context.checkpoint(learned());
    throw error;
  }
  return learned();
}

/** Does for one job what the plugin does for a `Job` resource: it keeps the state that each checkpoint reaches. */
async function applyStep(step: Step, save: (job: DeployedJob) => void): Promise<void> {
  const { inputs, old, address, context } = step;
  let state: JobState = { ...old?.state, ...inputs, id: address.id, namespace: address.namespace };
  const record = (live: JobLearned, isUnfinished: boolean) => {
    state = { ...state, ...live };
    save({ ...deployed(step, state), isUnfinished });
  };
  const checkpoint = (live: JobLearned) => record(live, true);
  record(
    await applyJob(inputs, { ...context, old: old?.state, given: inputs, checkpoint, lookUp: async () => undefined }),
    false,
  );
}

function deployed({ old, address, context, isDue, ...job }: Step, state: JobState): DeployedJob {
  return { ...job, state };
}

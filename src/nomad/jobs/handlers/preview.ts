import { isRefusal, unnested } from "../../../http/errors.ts";
import { isUnavailable } from "../../../http/retry.ts";
import { isParent, type Job } from "../api.ts";
import { Revision, withIgnoredAsLive } from "../changes/revision.ts";
import type { Inputs, JobContext, JobState, Learned } from "../fields.ts";
import { withRedactedErrors } from "../redactor.ts";
import { describeEdits, describeOutcome, describePlacementFailures, indented } from "../report.ts";
import { desiredJob, goalOf, moveOf, redactorOf, warnOfRegion } from "../source/desired.ts";
import { outputsOf } from "../state.ts";

const NOT_THERE_YET = /nonexistent (namespace|node pool) "[^"]*"/;
const NO_DIFF = "Nomad cannot list the changes to a job whose sidecar_task has an unnamed identity.";

/** Logs what `nomad job plan` would say, and gives the outputs that are certain. */
export async function previewJob(given: Inputs, old: JobState | undefined, context: JobContext): Promise<Learned> {
  const { log } = context;
  const redactor = redactorOf(context, given, old);
  let certain: Learned = {};
  try {
    const inputs = await withIgnoredAsLive(given, old, context);
    const desired = await desiredJob(inputs, old, context);
    const { job, handle } = desired;
    warnOfRegion(desired, context);
    const isSameJob = old !== undefined && !moveOf(desired, old);
    certain = {
      name: job.ID,
      namespace: handle.address.namespace,
      type: job.Type || "service",
      parentId: "",
      ...(isSameJob && { region: old.region }),
    };

    const revision = await Revision.of(desired, inputs, old, context);
    if (revision.live && !revision.live.Stop && !isSameJob) log.info(`Job "${job.ID}" exists, and will be taken over.`);
    if (!(await withRedactedErrors(redactor, revision.isNeeded(context)))) {
      if (old?.__applied?.isUnfinished)
        log.info("The last update of this job did not finish. This one takes it up again.");
      const isAtRest = revision.live && !goalOf(inputs);
      return isAtRest ? await outputsOf(revision.live, handle, inputs) : certain;
    }
    if (isSameJob && revision.live) refuseNewKind(job, revision.live);
    const plan = await withRedactedErrors(redactor, revision.plan());
    const known = await revision.edits();
    const edits = known ? describeEdits(known, redactor) : [revision.live ? NO_DIFF : "+ new job"];
    // The scheduler's figures for a periodic or parameterized job are those of one launch.
    log.info(indented(`Plan for job "${job.ID}":`, [...edits, ...(isParent(job) ? [] : describeOutcome(plan))]));
    for (const line of describePlacementFailures(plan.FailedTGAllocs, redactor)) log.warn(line);
    if (plan.Warnings) log.warn(redactor.quoted(unnested(plan.Warnings).trim()));
  } catch (error) {
    if (isRefusal(error, NOT_THERE_YET)) log.info(`There is no plan yet: ${NOT_THERE_YET.exec(error.message)?.[0]}.`);
    else if (isRefusal(error, 403)) log.warn(`There is no plan, which needs submit-job. ${error.message}`);
    else if (error instanceof Error && isUnavailable(error)) log.warn(`There is no plan: ${error.message}`);
    else throw error;
  }
  return certain;
}

/** A plan accepts these changes, and then registering refuses them. */
function refuseNewKind(job: Job, live: Job): void {
  const kindOf = ({ Periodic, ParameterizedJob, Type }: Job) =>
    [Periodic && "periodic", ParameterizedJob && "parameterized", Type || "service"].filter(Boolean).join(" ");
  if (kindOf(job) === kindOf(live)) return;
  throw new Error(
    `Nomad cannot turn a ${kindOf(live)} job into a ${kindOf(job)} job. Give the job a new ID, or purge it first`,
  );
}

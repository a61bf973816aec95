import { mayReadFiles } from "../../../hcl/jobspec/evaluate.ts";
import { isRefusal } from "../../../http/errors.ts";
import type { Comparing } from "../../../model/context.ts";
import type { Change } from "../../../model/diff.ts";
import { finishes, kindOf } from "../api.ts";
import { hasRun, isAsApplied } from "../compare/applied.ts";
import { Revision } from "../compare/revision.ts";
import { type Inputs, isSource, type JobContext, type JobState } from "../fields.ts";
import { desiredJob, moveOf, replacesJob, startsIfStopped } from "../read/desired.ts";

/** A job that has `moved` is another job. One of an `other kind` is too, but it needs the old one's ID. */
type Comparison = "same" | "changed" | "moved" | "other kind";

const change = (key: string): Change => ({ path: [key], kind: "update", replaces: false });

/** Turns the changes in a job's text into changes of the job. With the same inputs and no files it asks nothing. */
export async function diffJob(inputs: Inputs, old: JobState, context: JobContext & Comparing) {
  const edited = context.changes.filter(isSource);
  const options = context.changes.filter((one) => !isSource(one));
  if (hasRun(inputs, old, context)) {
    if (edited.length > 0)
      context.log.info("The job has had its run, so edits to it take effect when triggers next changes.");
    return { changes: options, deleteFirst: false };
  }

  // Whatever keeps the jobs from being compared is reported by the preview or the update that follows.
  const readsFiles = inputs.hcl2?.allowFs && mayReadFiles(inputs.jobspec ?? "");
  const isInDoubt = edited.length > 0 || (readsFiles && !context.isRefresh);
  const assume = (error: unknown): Comparison => (isInDoubt || !isRefusal(error, 403) ? "changed" : "same");
  const { region } = context.client.connection;
  const isElsewhere = region && old.region && region !== old.region;
  const mayDiffer = edited.length > 0 || readsFiles || isElsewhere;
  const comparison = mayDiffer ? await compare(inputs, old, context).catch(assume) : "same";
  if (isElsewhere && comparison !== "moved") {
    context.log.warn(
      `The job stays in the region "${old.region}". To move it to the provider's, "${region}", use \`pulumi up --replace\`.`,
    );
  }

  const { hasDrifted, isStopped } = old.__applied ?? {};
  const shown = edited.length > 0 ? edited : [change(inputs.spec ? "spec" : "jobspec")];
  const replaces = comparison === "moved" || comparison === "other kind";
  const isDown = (old.stop && startsIfStopped(inputs)) || (old.status === "dead" && inputs.rerunIfDead);
  const changes = [
    ...options,
    ...(comparison !== "same" || hasDrifted || context.isUnfinished ? shown.map((one) => ({ ...one, replaces })) : []),
    ...(isDown && !isStopped ? [change("status")] : []),
  ];
  return { changes, deleteFirst: comparison === "other kind" };
}

async function compare(inputs: Inputs, old: JobState, context: JobContext): Promise<Comparison> {
  const desired = await desiredJob(inputs, old, context);
  if (moveOf(desired, old)) return replacesJob(desired, inputs, old) ? "moved" : "changed";
  const applied = old.__applied;
  if (applied?.wanted === desired.digest) return "same";

  const revision = await Revision.of(desired, inputs, old, context);
  const { live } = revision;
  if (!live) return finishes(desired.job) && !(await revision.facts(context)).isEdited ? "same" : "changed";
  if (kindOf(live) !== kindOf(desired.job)) {
    // This fails for an invalid job, which must not cost the live one.
    await revision.edits();
    return "other kind";
  }
  // A count that the program now takes charge of has to be recorded as such.
  if (applied?.floating.some((name) => !desired.unmanaged.floating.includes(name))) return "changed";
  // Another spelling, such as a default written out, is no change if the live job already says it.
  return (!applied || isAsApplied(live, old)) && !(await revision.differs()) ? "same" : "changed";
}

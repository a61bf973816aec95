import { mayReadFiles } from "../../../hcl/jobspec/evaluate.ts";
import { isRefusal } from "../../../http/errors.ts";
import type { Comparing } from "../../../model/context.ts";
import type { Change } from "../../../model/diff.ts";
import { hasRun } from "../applied.ts";
import { decide, type Facts } from "../compare/decision.ts";
import { compareJob, recordedFacts } from "../compare/facts.ts";
import { moveOf, replacesJob } from "../compare/move.ts";
import { type Inputs, isSource, type JobContext, type JobState } from "../fields.ts";
import { readJob } from "../read/desired.ts";

/** What an update would do. A job that has `moved` is another job. One that is `recreated` is purged by its successor. */
type Outcome = "same" | "restarted" | "changed" | "moved" | "recreated";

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

  // If the jobs cannot be compared, the preview or the update that follows reports why.
  const readsFiles = inputs.hcl2?.allowFs && mayReadFiles(inputs.jobspec ?? "");
  const isInDoubt = edited.length > 0 || (readsFiles && !context.isRefresh);
  // A refresh asks what differs on the cluster, and a wait that failed is no difference.
  const isUnfinished = context.isUnfinished && !context.isRefresh;
  const recorded = outcomeOf(recordedFacts(inputs, old, { ...context, isUnfinished }));
  const assume = (error: unknown): Outcome => (isInDoubt || !isRefusal(error, 403) ? "changed" : recorded);
  const { region } = context.client.connection;
  const isElsewhere = region && old.region && region !== old.region;
  const mayDiffer = edited.length > 0 || readsFiles || isElsewhere;
  const outcome = mayDiffer ? ((await compare(inputs, old, context).catch(assume)) ?? recorded) : recorded;
  if (isElsewhere && outcome !== "moved") {
    context.log.warn(
      `The job stays in the region "${old.region}". To move it to the provider's, "${region}", use \`pulumi up --replace\`.`,
    );
  }

  const source = edited.length > 0 ? edited : [change(inputs.spec ? "spec" : "jobspec")];
  const shown = outcome === "same" ? [] : outcome === "restarted" ? [change("status")] : source;
  const replaces = outcome === "moved" || outcome === "recreated";
  return { changes: [...options, ...shown.map((one) => ({ ...one, replaces }))], deleteFirst: false };
}

/** Gives nothing if the program asks for the very job that the state records. */
async function compare(inputs: Inputs, old: JobState, context: JobContext): Promise<Outcome | undefined> {
  const desired = await readJob(inputs, old, context);
  if (moveOf(desired, old)) return replacesJob(desired, old) ? "moved" : "changed";
  if (old.__applied?.wanted === desired.digest) return undefined;

  const { facts, live } = await compareJob(desired, old, context);
  const outcome = outcomeOf(facts);
  // A count that the program now manages has to be recorded as managed.
  const takesCount = live && old.__applied?.floating.some((name) => !desired.unmanaged.floating.includes(name));
  return outcome === "same" && takesCount ? "changed" : outcome;
}

function outcomeOf(facts: Facts): Outcome {
  const action = decide(facts);
  if (action === "leave") return "same";
  if (action === "recreate") return "recreated";
  if (action === "resume" && facts.hasExited) return "restarted";
  return facts.live === "present" || facts.isEdited || facts.isUnfinished ? "changed" : "restarted";
}

import { isRefusal } from "../../../http/errors.ts";
import type { Change } from "../../../model/diff.ts";
import { hasRun, isAsApplied } from "../changes/applied.ts";
import { Revision } from "../changes/revision.ts";
import { type Inputs, isSource, type JobContext, type JobState } from "../fields.ts";
import { desiredJob, moveOf } from "../source/desired.ts";

type Verdict = "same" | "changed" | "moved";

const change = (key: string, replaces = false): Change => ({ path: [key], kind: "update", replaces });

/** Turns the changes in a job's text into changes of the job. With the same inputs and no files it asks nothing. */
export async function diffJob(inputs: Inputs, old: JobState, context: JobContext & { changes: Change[] }) {
  const edited = context.changes.filter(isSource);
  const options = context.changes.filter((one) => !isSource(one));
  const shown = edited.length > 0 ? edited : [change(inputs.spec ? "spec" : "jobspec")];
  const needsUpdate = old.__applied?.hasDrifted || old.__applied?.isUnfinished;

  // Whatever keeps the jobs from being compared is reported by the preview or the update that follows.
  const assume = (error: unknown): Verdict => {
    if (edited.length > 0 || !isRefusal(error, 403)) return "changed";
    context.log.warn("The token may not parse jobs, so the job and the files that it reads are taken to be unchanged.");
    return "same";
  };
  const { region } = context.client.connection;
  const isElsewhere = region && old.region && region !== old.region;
  const mayDiffer = edited.length > 0 || inputs.hcl2?.allowFs || isElsewhere;
  const verdict = mayDiffer ? await compare(inputs, old, context).catch(assume) : "same";
  if (isElsewhere && verdict !== "moved") {
    context.log.warn(
      `The job stays in the region "${old.region}". To move it to the provider's, "${region}", use \`pulumi up --replace\`.`,
    );
  }
  const changes = [
    ...options,
    ...(verdict === "same" && !needsUpdate ? [] : shown.map((one) => ({ ...one, replaces: verdict === "moved" }))),
    ...(inputs.rerunIfDead && (old.stop || old.status === "dead") ? [change("status")] : []),
  ];
  return { changes, deleteFirst: false };
}

async function compare(inputs: Inputs, old: JobState, context: JobContext): Promise<Verdict> {
  const desired = await desiredJob(inputs, old, context);
  const move = moveOf(desired, old);
  if (move) return move === "place" || inputs.deregisterOnIdChange ? "moved" : "changed";

  const applied = old.__applied;
  if (applied?.wanted === desired.digest) return "same";
  if (hasRun(inputs, old)) {
    context.log.info("The job has had its run, so edits to it take effect when triggers next changes.");
    return "same";
  }
  // A count that the program now takes charge of has to be recorded as such.
  if (applied?.floating.some((name) => !desired.unmanaged.floating.includes(name))) return "changed";

  // Another spelling, such as a default written out, is no change if the live job already says it.
  const revision = await Revision.of(desired, inputs, old, context);
  const { live } = revision;
  const isComparable = live && (!applied || isAsApplied(live, old));
  return isComparable && !(await revision.differs()) ? "same" : "changed";
}

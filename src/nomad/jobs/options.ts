/** What the inputs of a job mean together. */
import { diff } from "../../model/diff.ts";
import { isUnder } from "../../model/path.ts";
import { type Inputs, inputs as inputFields, isSource, type JobContext, type JobState } from "./fields.ts";

export type Goal = Exclude<NonNullable<Inputs["waitFor"]>, "registered">;

export function goalOf({ waitFor, detach, promote, runOnce }: Inputs): Goal | undefined {
  if (promote) return "healthy";
  if (waitFor) return waitFor === "registered" ? undefined : waitFor;
  return runOnce ? "complete" : detach ? undefined : "healthy";
}

/** A job that is to be healthy has to run, unless the program says otherwise. */
export const startsIfStopped = ({ rerunIfDead, waitFor, runOnce }: Partial<Inputs>): boolean =>
  rerunIfDead ?? (!runOnce && (waitFor === "healthy" || waitFor === "canaries"));

export const ignoresJob = ({ ignored }: JobContext): boolean =>
  ignored.some((pattern) => isUnder(["jobspec"], pattern) || isUnder(["spec"], pattern));

export const hasNewSource = (inputs: Inputs, old: JobState): boolean =>
  diff(inputFields, old, inputs, {}).some(isSource);

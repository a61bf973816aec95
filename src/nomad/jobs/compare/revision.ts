import { ignoring } from "../../../http/errors.ts";
import type { Job, LiveJob, Plan } from "../api.ts";
import { groupIn, withLiveValues } from "../content.ts";
import type { JobState } from "../fields.ts";
import type { DesiredJob } from "../read/desired.ts";
import { type Edit, editsIn } from "./edits.ts";
import { canBeDiffed } from "./unplanned.ts";

/** The job that the program asks for, beside the live job and the state. */
export interface Revision {
  readonly desired: DesiredJob;
  readonly live: LiveJob | undefined;
  /** The state, if it is about this same job. */
  readonly old: JobState | undefined;
  /** What would be registered: the desired job, with the live counts and resources that the program leaves alone. */
  readonly job: Job;
}

export function revisionOf(desired: DesiredJob, live: LiveJob | undefined, old?: JobState): Revision {
  const before = old && jobBeforeEdit(desired);
  // A group that scales keeps its live count, except when the program's own `count` for it has just been edited.
  const isRecounted = (name: string) => {
    const count = groupIn(desired.job, name)?.Count;
    return before && !desired.inputs.preserveCounts && count !== undefined && count !== groupIn(before, name)?.Count;
  };
  const floating = desired.unmanaged.floating.filter((name) => !isRecounted(name));
  return { desired, live, old, job: withLiveValues(desired.job, live, { ...desired.unmanaged, floating }) };
}

/** Two forms spell the same job differently, so a job in another form says nothing about which fields were edited. */
export const jobBeforeEdit = ({ previous, form }: DesiredJob): Job | undefined =>
  previous?.form === form ? previous.job : undefined;

export function planOf({ desired: { handle, inputs }, job, live }: Revision): Promise<Plan> {
  return handle.plan({ Job: job, Diff: canBeDiffed(job) && canBeDiffed(live), PolicyOverride: inputs.policyOverride });
}

/** Gives nothing if the token may not plan. It fails for an invalid job. */
export const planIfAllowed = (revision: Revision): Promise<Plan | undefined> => planOf(revision).catch(ignoring(403));

/** The changed fields. There are none for a new job, nor without a plan. */
export const editsOf = ({ job, live }: Revision, plan: Plan | undefined): Edit[] | undefined =>
  live && plan?.Diff ? editsIn(plan.Diff, job, live) : undefined;

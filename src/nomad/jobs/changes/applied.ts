/** The record of what was last applied, by which drift is found without a plan. */
import type { LiveJob } from "../api.ts";
import { digest, digestOf, type Unmanaged } from "../content.ts";
import type { Applied, Inputs, JobState } from "../fields.ts";
import type { DesiredJob } from "../source/desired.ts";
import type { JobSpec } from "../spec/index.ts";
import { snapshotOf, withEdits } from "./spec-drift.ts";

export const appliedAs = (live: LiveJob, { job, digest, unmanaged, isTyped }: DesiredJob): Applied => ({
  wanted: digest,
  stored: digestOf(live, unmanaged),
  index: live.JobModifyIndex,
  floating: [...unmanaged.floating],
  snapshot: isTyped ? snapshotOf(live, unmanaged) : undefined,
  isStopped: job.Stop || undefined,
});

/** A record that no job matches. */
export const NOTHING_APPLIED: Applied = { wanted: "", stored: "", index: 0, floating: [] };

const unmanagedIn = ({ __applied, preserveResources }: JobState): Unmanaged => ({
  floating: __applied?.floating ?? [],
  resources: preserveResources,
});

/** Whether the live job is still what was last applied. Having been stopped by hand is another matter. */
export function isAsApplied(live: LiveJob, old: JobState | undefined): boolean {
  if (!old?.__applied) return false;
  const { index, stored, isStopped } = old.__applied;
  if (isStopped && !live.Stop) return false;
  return live.JobModifyIndex === index || digestOf(live, unmanagedIn(old)) === stored;
}

/** The same, also for state from the bridged provider, which has only the index. */
export const isAsRecorded = (live: LiveJob, old: JobState): boolean =>
  old.__applied ? isAsApplied(live, old) : String(live.JobModifyIndex) === old.modifyIndex;

/** The typed job in the state, with what has been changed on the cluster since. */
export function specAsLive(live: LiveJob, old: JobState): JobSpec | undefined {
  const before = old.__applied?.snapshot;
  return old.spec && before ? withEdits(old.spec, before, snapshotOf(live, unmanagedIn(old))) : undefined;
}

/** A job that runs once has had its run for these triggers. */
export const hasRun = (inputs: Inputs, old: JobState): boolean =>
  inputs.runOnce && !old.__applied?.isUnfinished && digest(inputs.triggers) === digest(old.triggers);

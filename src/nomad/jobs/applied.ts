/** The record of what was last applied, by which drift is found without a plan. */
import type { LiveJob } from "./api.ts";
import { digest, managedPartOf, type Unmanaged, withoutZeros } from "./content.ts";
import type { Applied, Inputs, JobContext, JobState } from "./fields.ts";
import type { DesiredJob } from "./read/desired.ts";
import { snapshotOf, withEdits } from "./snapshot.ts";
import type { JobSpec } from "./spec/index.ts";

/** The digest leaves out zero values, since a newer Nomad gives more of them. Its prefix is the method's version. */
const digestOf = (live: LiveJob, unmanaged: Unmanaged) => `2:${digest(withoutZeros(managedPartOf(live, unmanaged)))}`;

export const appliedAs = (live: LiveJob, desired: DesiredJob, hadSecrets?: boolean): Applied => ({
  wanted: desired.digest,
  stored: digestOf(live, desired.unmanaged),
  index: live.JobModifyIndex,
  floating: [...desired.unmanaged.floating],
  files: digest(desired.files),
  snapshot: desired.form === "spec" ? snapshotOf(live, desired.unmanaged) : undefined,
  isStopped: desired.job.Stop || undefined,
  hadSecrets: hadSecrets || undefined,
  salt: desired.salt,
});

/** The record of a live job that is still as it was applied, brought up to date. */
export const confirmed = (live: LiveJob, old: JobState, applied: Applied): Applied => ({
  ...applied,
  stored: digestOf(live, unmanagedIn(old)),
  index: live.JobModifyIndex,
  hasDrifted: undefined,
});

/** A record that no job matches. */
export const NOTHING_APPLIED: Applied = { wanted: "", stored: "", index: 0, floating: [] };

const unmanagedIn = ({ __applied, preserveResources }: JobState): Unmanaged => ({
  floating: __applied?.floating ?? [],
  resources: preserveResources,
});

/** Whether the live job is still what was last applied. A stop by hand does not count as a change. */
export function isAsApplied(live: LiveJob, old: JobState | undefined): boolean {
  if (!old?.__applied) return false;
  const { index, stored, isStopped } = old.__applied;
  if (isStopped && !live.Stop) return false;
  return live.JobModifyIndex === index || stored === digestOf(live, unmanagedIn(old));
}

/** Like `isAsApplied`, but also for state from the bridged provider, which has only the job's index. */
export const isAsRecorded = (live: LiveJob, old: JobState): boolean =>
  old.__applied ? isAsApplied(live, old) : String(live.JobModifyIndex) === old.modifyIndex;

/** The typed job in the state, with what has been changed on the cluster since. */
export function specAsLive(live: LiveJob, old: JobState): JobSpec | undefined {
  const before = old.__applied?.snapshot;
  return old.spec && before ? withEdits(old.spec, before, snapshotOf(live, unmanagedIn(old))) : undefined;
}

/** Whether a `runOnce` job has had its run for these triggers. */
export const hasRun = (inputs: Inputs, old: JobState, { isUnfinished }: JobContext): boolean =>
  inputs.runOnce && !isUnfinished && digest(inputs.triggers) === digest(old.triggers);

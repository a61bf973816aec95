/** Whether the program has been edited, and whether the live job differs from the program. */
import { canonicalJson } from "../../../model/json.ts";
import type { Job, Plan } from "../api.ts";
import { isAsApplied, isAsRecorded } from "../applied.ts";
import { digest, withLiveValues } from "../content.ts";
import type { JobState } from "../fields.ts";
import { hasNewSource } from "../options.ts";
import type { DesiredJob } from "../read/desired.ts";
import { jobToSpec, specToJob } from "../spec/index.ts";
import { isPartOfStopping } from "./edits.ts";
import { editsOf, jobBeforeEdit, planIfAllowed, type Revision } from "./revision.ts";
import { areEditsLive, canBeDiffed, dropsSetting } from "./unplanned.ts";

/** A stop by hand is no difference. Nomad is asked for a plan only if the digests cannot tell. */
export async function differenceOf(
  revision: Revision,
  isUnfinished = false,
): Promise<{ differs: boolean; plan?: Plan | undefined }> {
  const { desired, live, old, job } = revision;
  const applied = old?.__applied;
  const isStoppedByHand = live?.Stop && !job.Stop;
  if (!live || (applied?.isStopped && isStoppedByHand)) return { differs: true };
  const isUnedited = !isEdited(revision, isUnfinished);
  const cannotTell = (desired.isRandom || !canBeDiffed(live)) && !applied;
  // The last update may have failed because Nomad dropped a field, which upgraded servers would now accept.
  const mayLackField = isUnfinished && desired.form !== "hcl";
  if (isUnedited && (cannotTell || (isAsApplied(live, old) && !mayLackField))) return { differs: false };
  // A refresh also finds drift that a plan cannot see.
  if ((isUnedited && applied?.hasDrifted) || lacksEdits(live, revision)) return { differs: true };

  const plan = await planIfAllowed(revision);
  const edits = editsOf(revision, plan);
  const differs = edits
    ? edits.some((edit) => !(isStoppedByHand && isPartOfStopping(edit)))
    : !old || mayBeEdited(desired, old) || !isAsRecorded(live, old);
  return { differs, plan };
}

/** Whether the program asks for another job than it did at the last update. */
export function isEdited({ desired, live, old }: Revision, isUnfinished = false): boolean {
  if (!live) return old !== undefined && differsFromForgotten(desired, old);
  if (!old?.__applied) return !old || mayBeEdited(desired, old);
  if (old.__applied.wanted === desired.digest) return false;
  // The state of a failed update may have had no room for the source that it registered.
  if (isUnfinished) return true;
  // A newer Nomad parses the same text into more fields. A job that runs once may have edits that are not applied yet.
  const isHandledAlike =
    canonicalJson([old.__applied.floating, old.preserveResources]) ===
    canonicalJson([desired.unmanaged.floating, desired.unmanaged.resources]);
  return old.runOnce || !isHandledAlike || mayBeEdited(desired, old) || !areEditsLive({}, desired.job.Meta, live.Meta);
}

/** Whether the live job lacks the program's own edit. A plan misses some, such as a removed variable that was empty. */
function lacksEdits(live: Job, { desired, old, job }: Revision): boolean {
  const unedited = old && jobBeforeEdit(desired);
  if (!unedited) return false;
  const before = withLiveValues(unedited, live, desired.unmanaged);
  return !areEditsLive(before, job, live) || dropsSetting(before, job, specToJob(jobToSpec(live)));
}

const mayBeEdited = ({ inputs, files }: DesiredJob, old: JobState) =>
  hasNewSource(inputs, old) || (Boolean(inputs.hcl2?.allowFs) && old.__applied?.files !== digest(files));

/** With no live job to compare with, the program is compared with its last version, without defaults and options. */
function differsFromForgotten(desired: DesiredJob, old: JobState): boolean {
  if (!mayBeEdited(desired, old) || desired.isRecordedIn(old.__applied)) return false;
  if (old.hcl2?.allowFs && old.__applied && old.__applied.files !== digest(desired.files)) return true;
  const { previous } = desired;
  if (!previous) return hasNewSource(desired.inputs, old);
  const meaningOf = ({ job }: DesiredJob) => canonicalJson([jobToSpec(job), job.Stop]);
  return previous.digest !== desired.digest && meaningOf(previous) !== meaningOf(desired);
}

/** The two sources of the facts that `decide` takes: the cluster, and the state alone. */

import { finishes, isBatch, kindOf, type Plan } from "../api.ts";
import { isAsRecorded } from "../applied.ts";
import { markedAsReplaced } from "../content.ts";
import type { Inputs, JobContext, JobState } from "../fields.ts";
import { goalOf, hasNewSource, ignoresJob, startsIfStopped } from "../options.ts";
import type { DesiredJob } from "../read/desired.ts";
import { nameOf } from "../state.ts";
import { type Action, decide, type Facts } from "./decision.ts";
import { differenceOf, isEdited } from "./difference.ts";
import { moveOf } from "./move.ts";
import { planIfAllowed, type Revision, revisionOf } from "./revision.ts";

export interface Comparison extends Revision {
  readonly facts: Facts;
  readonly action: Action;
  /** Nomad's plan, if the comparison needed it. */
  readonly plan: Plan | undefined;
}

export async function compareJob(
  desired: DesiredJob,
  state: JobState | undefined,
  context: JobContext,
): Promise<Comparison> {
  const { inputs, handle } = desired;
  const revision = revisionOf(desired, await handle.find(), state && !moveOf(desired, state) ? state : undefined);
  const { live, old, job } = revision;
  const { ownership } = context;
  const isOtherKind = live !== undefined && kindOf(live) !== kindOf(job);
  const { differs, plan } = isOtherKind
    ? { differs: true, plan: undefined }
    : await differenceOf(revision, context.isUnfinished);
  // A forced replacement must run the job again, although nothing in it has changed.
  const isForced =
    !state && live && !differs && !live.Stop && ownership.isReplacing(nameOf(live), String(live.CreateIndex));
  const edited = isEdited(revision, context.isUnfinished);
  const asksForMore = old && (goalOf(inputs) !== goalOf(old) || inputs.promote !== old.promote);
  // An update that was killed leaves the program's edit live, and nobody has seen how its rollout ended.
  const wasKilled = old && live && !ignoresJob(context) && edited && !isAsRecorded(live, old);
  const facts: Facts = {
    ...wishesOf(inputs, context),
    live: live?.Stop || (!live && old?.stop) ? "stopped" : live ? "present" : "missing",
    isRecorded: old !== undefined,
    isEdited: edited,
    differs: differs || Boolean(isForced),
    isOtherKind,
    finishes: finishes(job),
    isUnproven: Boolean(asksForMore || wasKilled),
    hasExited:
      live?.Status === "dead" && !live.Stop && !isBatch(live) && Boolean(live.TaskGroups?.some(({ Count }) => Count)),
    isIgnored: old !== undefined && ignoresJob(context) && !hasNewSource(inputs, old),
    wantsStop: Boolean(job.Stop),
  };
  const action = decide(facts);
  if (isForced)
    return { ...revision, job: markedAsReplaced(job, ownership.generation), facts, action, plan: undefined };
  // The plan fails for an invalid job, and must do so before the live job is purged.
  return { ...revision, facts, action, plan: action === "recreate" ? await planIfAllowed(revision) : plan };
}

/** The facts about a job whose source is unchanged, as the last update or refresh left them. This needs no request. */
export function recordedFacts(inputs: Partial<Inputs>, old: JobState, context: JobContext): Facts {
  const { hasDrifted = false, isStopped = false } = old.__applied ?? {};
  // The state does not tell a job that has ended from one that Nomad has collected since.
  const isDead = old.status === "dead" && !hasDrifted;
  const hasEnded = isDead && isBatch({ ID: old.id, Type: old.type });
  // Nomad calls a job dead whose groups all have a count of 0.
  const wantsNone = old.taskGroups?.every(({ count }) => !count);
  return {
    ...wishesOf(inputs, context),
    live: old.stop ? "stopped" : hasEnded ? "missing" : "present",
    isRecorded: true,
    isEdited: false,
    differs: hasDrifted,
    isOtherKind: false,
    finishes: hasEnded,
    isUnproven: false,
    hasExited: isDead && !hasEnded && !old.stop && !wantsNone,
    isIgnored: ignoresJob(context),
    wantsStop: isStopped,
  };
}

const wishesOf = (inputs: Partial<Inputs>, { isUnfinished }: JobContext) => ({
  isUnfinished,
  startsIfStopped: startsIfStopped(inputs),
  rerunsIfFinished: inputs.rerunIfDead === true,
});

import type { Keeper } from "../../../model/ownership.ts";
import { recordedJob } from "../address.ts";
import { isParent, type LiveJob } from "../api.ts";
import { isAsRecorded } from "../applied.ts";
import { revisionOf } from "../compare/revision.ts";
import { markedAsReplaced } from "../content.ts";
import type { JobContext, JobState } from "../fields.ts";
import type { JobHandle } from "../handle.ts";
import { masked } from "../mask/masked.ts";
import { goalOf } from "../options.ts";
import { returnStamp } from "../ownership/rules.ts";
import { parseStamp, stampText } from "../ownership/stamp.ts";
import { readJob } from "../read/desired.ts";
import { Rollout } from "../watch/follow.ts";
import { removeChildren } from "../write/remove.ts";
import { submissionOf } from "../write/submission.ts";

/** Runs instead of a delete when another resource of the stack keeps the job. */
export async function handOverJob(old: JobState, keeper: Keeper, context: JobContext): Promise<void> {
  const handle = await recordedJob(old, context.client);
  const live = await handle.find();
  if (!live) return;
  // The resource that keeps the job has purged it, to create a job of another kind.
  if (old.createIndex && live.CreateIndex !== old.createIndex) return removeChildren(handle, old, context);
  if (keeper.isBlindReplacement && (await wasOnlyFound(handle, live, old, keeper)))
    await restart(live, old, keeper, context);
  else await returnStamp(handle, live, keeper, context);
}

async function wasOnlyFound(handle: JobHandle, live: LiveJob, old: JobState, keeper: Keeper): Promise<boolean> {
  if (live.Stop || !isAsRecorded(live, old)) return false;
  return parseStamp((await handle.submission(live))?.Variables)?.generation !== keeper.generation;
}

/** The create could not tell `--replace` from an update that was killed. So the job is replaced only now. */
async function restart(live: LiveJob, old: JobState, { generation = "" }: Keeper, context: JobContext) {
  const desired = await readJob(old, old, context);
  const { handle, inputs, mask } = desired;
  await masked(mask, context, async (context) => {
    const stamp = stampText({ stack: context.ownership.stack, generation }, live);
    const request = {
      Job: markedAsReplaced(revisionOf(desired, live).job, generation),
      Submission: await submissionOf(desired, stamp, context),
      PolicyOverride: inputs.policyOverride,
    };
    await handle.register(request, live);
    const [now, goal] = [await handle.get(), goalOf(inputs)];
    if (!goal || isParent(now)) return;
    await new Rollout(
      handle,
      now,
      { goal, promote: inputs.promote, failFast: inputs.failFast, mask },
      context,
    ).follow();
  });
}

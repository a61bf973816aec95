import { unnested } from "../../../http/errors.ts";
import type { LiveJob } from "../api.ts";
import { NOTHING_APPLIED } from "../applied.ts";
import type { Comparison } from "../compare/facts.ts";
import type { JobWriteContext } from "../fields.ts";
import { purgeRefusal, settleRace } from "../ownership/rules.ts";
import { stampOf } from "../ownership/stamp.ts";
import { submissionOf } from "./submission.ts";

/** Registers on top of the version that was compared. Gives the job as Nomad stored it, or nothing if another write came first. */
export async function register(comparison: Comparison, context: JobWriteContext): Promise<LiveJob | undefined> {
  const { desired, job, old, action } = comparison;
  const { handle, inputs, salt } = desired;
  let over = comparison.live;
  if (over && action === "recreate") {
    const refusal = old ? undefined : await purgeRefusal(handle, over, job, context.urn);
    if (refusal) throw new Error(refusal);
    await handle.purge();
    over = undefined;
  }
  const Submission = await submissionOf(desired, stampOf(context.urn, over), context);
  const reply = await handle.register({ Job: job, Submission, PolicyOverride: inputs.policyOverride }, over);
  if (!reply) return undefined;
  if (reply.Warnings) context.log.warn(unnested(reply.Warnings).trim());
  // The index in the reply is wrong when Nomad saw no change.
  return handle
    .get()
    .then((now) => (old ? now : settleRace(handle, over, now, context.urn)))
    .catch((error) => {
      // The job exists, and this is enough to find it again.
      const { id, namespace, region = handle.client.region } = handle.address;
      if (!context.old)
        context.checkpoint({ id, name: id, namespace, region, __applied: { ...NOTHING_APPLIED, salt } });
      throw error;
    });
}

import { unnested } from "../../../http/errors.ts";
import { asList } from "../../../model/value.ts";
import type { LiveJob } from "../api.ts";
import { NOTHING_APPLIED } from "../applied.ts";
import type { Comparison } from "../compare/facts.ts";
import { contentOf } from "../content.ts";
import type { JobWriteContext } from "../fields.ts";
import type { JobHandle } from "../handle.ts";
import { purgeRefusal, resolveCreateRace } from "../ownership/rules.ts";
import { stampText } from "../ownership/stamp.ts";
import { submissionOf } from "./submission.ts";

/** Registers on top of the version that was compared. Gives the job as Nomad stored it, or nothing if another write came first. */
export async function register(comparison: Comparison, context: JobWriteContext): Promise<LiveJob | undefined> {
  const { desired, job, old, action } = comparison;
  const { handle, inputs, salt } = desired;
  const { ownership } = context;
  const outgoing = action === "recreate" ? comparison.live : undefined;
  const over = outgoing ? undefined : comparison.live;
  const refusal = outgoing && !old && (await purgeRefusal(handle, outgoing, job, ownership));
  if (refusal) throw new Error(refusal);
  const Submission = await submissionOf(desired, stampText(ownership, over), context);
  const request = { Job: job, Submission, PolicyOverride: inputs.policyOverride };
  const reply = await (outgoing ? recreate(handle, outgoing, request) : handle.register(request, over));
  if (!reply) return undefined;
  if (reply.Warnings) context.log.warn(unnested(reply.Warnings).trim());
  // In Nomad 1.11.3, the index in the reply is wrong when nothing changed.
  return handle
    .get()
    .then((now) => (old ? now : resolveCreateRace(handle, over, now, ownership)))
    .catch((error) => {
      // The job exists, and this is enough to find it again.
      const { id, namespace, region = handle.client.region } = handle.address;
      if (!context.old)
        context.checkpoint({ id, name: id, namespace, region, __applied: { ...NOTHING_APPLIED, salt } });
      throw error;
    });
}

/**
 * Gives an unchanged job a new version, in place, since Nomad stores a submission only with a new version. It does so
 * by way of an equivalent version that names each datacenter twice.
 */
export async function registerUnchanged(comparison: Comparison, context: JobWriteContext) {
  const names = asList(comparison.live?.Datacenters).map(String);
  const live = await register(
    { ...comparison, job: { ...comparison.job, Datacenters: [...names, ...names] } },
    context,
  );
  return live && register({ ...comparison, live }, context);
}

const RESTORE_MILLISECONDS = 30_000;

/** Nomad cannot change a job's kind, so the old job is purged. It is put back if the new one is not registered. */
async function recreate(handle: JobHandle, outgoing: LiveJob, request: Parameters<JobHandle["register"]>[0]) {
  // Nomad checks the token and the job before the index. So this registers nothing, and meets the refusals that a plan misses.
  await handle.register(request, { JobModifyIndex: 1 });
  const Submission = await handle.submission(outgoing);
  try {
    await handle.purge();
    return await handle.register(request, undefined);
  } catch (error) {
    // The operation's own signal may have ended.
    const brief = handle.withTimeout(RESTORE_MILLISECONDS);
    const left = await brief.find();
    const isDown = !left || (left.Stop && left.CreateIndex === outgoing.CreateIndex);
    // A batch job that has finished would run again.
    if (isDown && !outgoing.Stop && outgoing.Status !== "dead")
      await brief.register({ Job: contentOf(outgoing), Submission }, left);
    throw error;
  }
}

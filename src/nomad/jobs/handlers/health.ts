import type { Health } from "../../../model/health.ts";
import { recordedJob } from "../address.ts";
import type { JobContext, JobState } from "../fields.ts";
import { maskOf } from "../read/mask.ts";
import { healthOf } from "../watch/status.ts";

/** For `steppe status`. The state has just been refreshed. */
export async function jobHealth(state: JobState, context: JobContext): Promise<Health[]> {
  const { name: job = "", namespace = "", version = 0, __applied: applied } = state;
  // A job that was changed on the cluster may have secrets that the program lacks.
  const mask = maskOf(context, state, state).with({ mayLiveBeSecret: applied?.hasDrifted });
  const health = await healthOf(await recordedJob(state, context.client), mask, context, applied?.isStopped);
  // The refresh keeps a job that Nomad lacks only if that job has finished.
  return [health ?? { job, namespace, version, healthy: 0, wanted: 0, canaries: 0, isHealthy: true, note: "finished" }];
}

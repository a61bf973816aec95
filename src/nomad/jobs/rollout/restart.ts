import { ignoring } from "../../../http/errors.ts";
import { isBatch, type LiveJob } from "../api.ts";
import { contentOf, mapGroups } from "../content.ts";
import { INDEX_CONFLICT } from "../handle.ts";
import type { DesiredJob } from "../source/desired.ts";
import { type Goal, hasFailed, judgeDeployment, runOf } from "./verdict.ts";

/**
 * Gives a failed job another try, which Nomad does not do when it is registered again. One that is dead anyway is
 * taken down, and the caller has to register it anew. Any other keeps its healthy allocations.
 * Tells whether there was a failure.
 */
export async function restartIfFailed(
  { handle, unmanaged }: DesiredJob,
  live: LiveJob,
  goal: Goal,
  PolicyOverride: boolean,
): Promise<boolean> {
  if (isBatch(live) && goal !== "complete") return false;
  const [deployment, attempts] = await Promise.all([handle.deploymentOf(live), handle.allocations()]);
  const { allocations } = runOf(live, [], attempts);
  const hasFailures = allocations.some(hasFailed);
  const isService = live.Type === "service";

  if (isBatch(live) && live.Status === "dead" && (hasFailures || allocations.length === 0)) {
    await handle.stopAndSettle();
    return true;
  }
  if (isService && live.Status === "dead" && hasFailures && unmanaged.floating.length === 0) {
    // Failed allocations keep their places through a stop, but not through a count of zero.
    const Job = mapGroups(contentOf(live), (group) => ({ ...group, Count: 0 }));
    await handle.register({ Job, PolicyOverride }, live);
    await handle.evaluations();
    return true;
  }

  const post = (resource: string, body: object) => handle.client.post(handle.url(resource), body, handle.options());
  const [group] = live.TaskGroups ?? [];
  const isAbandoned = group !== undefined && deployment !== undefined && judgeDeployment(deployment, goal) === "failed";
  if (isAbandoned) {
    // Scaling to the same count makes a new version with the same content, and so a new deployment.
    const body = { Target: { Group: group.Name }, Count: group.Count, Message: "Retrying a failed deployment" };
    const guarded = { ...body, PolicyOverride, EnforceIndex: true, JobModifyIndex: live.JobModifyIndex };
    await post("scale", guarded).catch(ignoring(/active deployment/, INDEX_CONFLICT));
  }
  if (hasFailures) await post("evaluate", { JobID: live.ID, EvalOptions: { ForceReschedule: true } });
  return isAbandoned || hasFailures;
}

import { ignoring } from "../../../http/errors.ts";
import { isBatch, type LiveJob } from "../api.ts";
import type { JobHandle } from "../handle.ts";
import { type Goal, hasFailed, judgeDeployment, runOf } from "./verdict.ts";

/**
 * Gives a failed job another try, which Nomad does not do when it is registered again. One that is dead anyway is
 * stopped, to be registered anew. Any other keeps its healthy allocations. Tells whether there was a failure.
 */
export async function restartIfFailed(handle: JobHandle, live: LiveJob, goal: Goal): Promise<boolean> {
  if (isBatch(live) && goal !== "complete") return false;
  const [deployment, attempts] = await Promise.all([handle.deploymentOf(live), handle.allocations()]);
  const { allocations } = runOf(live, [], attempts);
  if (live.Status === "dead" && (allocations.length === 0 ? isBatch(live) : allocations.some(hasFailed))) {
    await handle.stopAndSettle();
    return true;
  }

  const post = (resource: string, body: object) => handle.client.post(handle.url(resource), body, handle.options());
  const [group] = live.TaskGroups ?? [];
  const isAbandoned = group !== undefined && deployment !== undefined && judgeDeployment(deployment, goal) === "failed";
  if (isAbandoned) {
    // Scaling to the same count makes a new version with the same content, and so a new deployment.
    const body = { Target: { Group: group.Name }, Count: group.Count, Message: "Retrying a failed deployment" };
    await post("scale", body).catch(ignoring(/active deployment/));
  }
  const isShort = live.Type === "service" && allocations.some(hasFailed);
  if (isShort) await post("evaluate", { JobID: live.ID, EvalOptions: { ForceReschedule: true } });
  return isAbandoned || isShort;
}

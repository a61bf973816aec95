import { ignoring } from "../../../http/errors.ts";
import { poller } from "../../../http/poll.ts";
import type { Operation } from "../../../model/context.ts";
import { type Allocation, isBatch, type LiveJob } from "../api.ts";
import { contentOf, groupIn, mapGroups } from "../content.ts";
import { INDEX_CONFLICT, type JobHandle } from "../handle.ts";
import type { Goal } from "../options.ts";
import type { DesiredJob } from "../read/desired.ts";
import { healthRulesOf } from "../watch/health.ts";
import { hasFailed, judgeDeployment, runOf } from "../watch/verdict.ts";

/**
 * Gives a failed job another try, which Nomad does not do when it is registered again. A job that is dead anyway is
 * stopped, and the caller has to register it again. Any other keeps its healthy allocations. Returns whether there was
 * a failure.
 */
export async function restartIfFailed(
  { handle, unmanaged }: DesiredJob,
  live: LiveJob,
  goal: Goal,
  PolicyOverride: boolean,
  operation: Operation,
): Promise<boolean> {
  if (isBatch(live) && goal !== "complete") return false;
  const [deployment, attempts] = await Promise.all([handle.deploymentOf(live), handle.allocations()]);
  const { allocations } = runOf(live, [], attempts);
  const hasFailures = allocations.some(hasFailed);
  const isService = live.Type === "service";

  if (isBatch(live) && live.Status === "dead" && (hasFailures || allocations.length === 0)) {
    await handle.stop();
    await handle.waitForEvaluations();
    return true;
  }
  if (isService && live.Status === "dead" && hasFailures && unmanaged.floating.length === 0) {
    // In Nomad 1.11.3, failed allocations keep their places through a stop, but not through a count of zero.
    const Job = mapGroups(contentOf(live), (group) => ({ ...group, Count: 0 }));
    await handle.register({ Job, PolicyOverride }, live);
    await handle.evaluations();
    return true;
  }

  const [group] = live.TaskGroups ?? [];
  const isAbandoned = group !== undefined && deployment !== undefined && judgeDeployment(deployment, goal) === "failed";
  if (isAbandoned) {
    await untilJudged(handle, live, operation);
    // Scaling to the same count makes a new version with the same content, and so a new deployment.
    const body = { Target: { Group: group.Name }, Count: group.Count, Message: "Retrying a failed deployment" };
    await handle.scale({ ...body, PolicyOverride }, live).catch(ignoring(/active deployment/, INDEX_CONFLICT));
  }
  if (hasFailures) {
    const body = { JobID: live.ID, EvalOptions: { ForceReschedule: true } };
    await handle.client.post(handle.url("evaluate"), body, handle.options());
  }
  return isAbandoned || hasFailures;
}

/** Nomad 1.11.3 may never judge an allocation that joins a new deployment while still being judged for the old one. */
async function untilJudged(handle: JobHandle, live: LiveJob, operation: Operation): Promise<void> {
  const rules = (live.TaskGroups ?? []).map(healthRulesOf);
  const pause = poller(operation, Math.max(...rules.map(({ healthyDeadline }) => healthyDeadline)) / 1000);
  const isUnjudged = ({ JobVersion, TaskGroup, ClientStatus, DesiredStatus, DeploymentStatus }: Allocation) =>
    JobVersion === live.Version &&
    DesiredStatus === "run" &&
    /^(pending|running)$/.test(ClientStatus) &&
    typeof DeploymentStatus?.Healthy !== "boolean" &&
    healthRulesOf(groupIn(live, TaskGroup)).healthCheck !== "manual";
  while ((await handle.allocations()).some(isUnjudged)) {
    if (!(await pause("Nomad is still judging allocations of the failed deployment"))) return;
  }
}

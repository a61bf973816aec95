/** Judges what has been observed of one version of a job. Nothing here asks Nomad. */
import { asBag } from "../../../model/value.ts";
import {
  type Allocation,
  type Deployment,
  type Evaluation,
  type GroupProgress,
  isBatch,
  type LiveJob,
} from "../api.ts";
import { groupIn, taskIn } from "../content.ts";

export type Goal = "healthy" | "canaries" | "complete";
export type Verdict = "reached" | "failed" | "pending";

const groupsOf = ({ TaskGroups }: Deployment) => Object.values(TaskGroups ?? {});
const unpromoted = (deployment: Deployment) =>
  groupsOf(deployment).filter(({ DesiredCanaries, Promoted }) => DesiredCanaries > 0 && !Promoted);

export function areCanariesReady(deployment: Deployment): boolean {
  const groups = unpromoted(deployment);
  const areHealthy = groups.every(({ HealthyAllocs, DesiredCanaries }) => HealthyAllocs >= DesiredCanaries);
  return deployment.Status === "running" && groups.length > 0 && areHealthy;
}

export const hasUnhealthy = (deployment: Deployment): boolean =>
  groupsOf(deployment).some(({ UnhealthyAllocs }) => UnhealthyAllocs > 0);

export const needsPromotion = (deployment: Deployment): boolean =>
  areCanariesReady(deployment) && unpromoted(deployment).some(({ AutoPromote }) => !AutoPromote);

/** A version with a deployment has reached its goal when Nomad says so, or when only healthy canaries were asked for. */
export function judgeDeployment(deployment: Deployment, goal: Goal): Verdict {
  if (deployment.Status === "failed" || deployment.Status === "cancelled") return "failed";
  const isReached = deployment.Status === "successful" || (goal === "canaries" && areCanariesReady(deployment));
  return isReached ? "reached" : "pending";
}

/** A deployment leaves out failed allocations that are not rescheduled, so its success may not be the job's. */
export const isWhole = ({ Status, TaskGroups }: Deployment, job: LiveJob): boolean =>
  Status !== "successful" ||
  job.Type !== "service" ||
  (job.TaskGroups ?? []).every(({ Name, Count }) => (TaskGroups?.[Name]?.DesiredTotal ?? 0) >= (Count ?? 0));

export function deploymentProgress(deployment: Deployment): string {
  const describe = ([name, group]: [string, GroupProgress]) => {
    const hasCanaries = group.DesiredCanaries > 0 && !group.Promoted;
    const wanted = hasCanaries ? group.DesiredCanaries : group.DesiredTotal;
    const placed = `${Math.min(group.PlacedAllocs, wanted)}/${wanted} ${hasCanaries ? "canaries " : ""}placed`;
    const unhealthy = group.UnhealthyAllocs > 0 ? `, ${group.UnhealthyAllocs} unhealthy` : "";
    return `${name}: ${placed}, ${group.HealthyAllocs} healthy${unhealthy}`;
  };
  const groups = Object.entries(deployment.TaskGroups ?? {}).map(describe);
  const state = needsPromotion(deployment) ? "needs promotion" : deployment.Status;
  return [...groups, ...(state === "running" ? [] : [state])].join("; ");
}

/** One version of a job that has no deployment. */
export interface Run {
  readonly job: LiveJob;
  /** The last attempt at each allocation. */
  readonly allocations: readonly Allocation[];
  /** What the scheduler could not place when it last tried. */
  readonly placementFailures: NonNullable<Evaluation["FailedTGAllocs"]>;
  /** The scheduler is waiting for room. */
  readonly isBlocked: boolean;
  /** The scheduler will come back by itself, as it does to reschedule a failure. */
  readonly isFollowedUp: boolean;
}

export function runOf(job: LiveJob, evaluations: readonly Evaluation[], allocations: readonly Allocation[]): Run {
  const own = evaluations.filter(({ CreateIndex }) => CreateIndex >= job.JobModifyIndex);
  const [last] = own.filter(({ Status }) => Status === "complete").sort((a, b) => b.ModifyIndex - a.ModifyIndex);
  const placementFailures = last?.FailedTGAllocs ?? {};
  // A system job's allocations have the same name on every node.
  const slotOf = ({ Name, NodeID }: Allocation) => (job.Type.startsWith("sys") ? `${Name} ${NodeID}` : Name);
  // A service's failed allocation holds on to its place through later versions, until it is rescheduled.
  const holdsPlace = ({ Name, TaskGroup }: Allocation) =>
    job.Type === "service" && Number(/(\d+)\]$/.exec(Name)?.[1]) < (groupIn(job, TaskGroup)?.Count ?? 0);
  const attempts = allocations
    .filter((one) => one.CreateIndex >= job.CreateIndex && (one.JobVersion === job.Version || holdsPlace(one)))
    .sort((a, b) => a.CreateIndex - b.CreateIndex);
  const latest = [...new Map(attempts.map((allocation) => [slotOf(allocation), allocation])).values()];
  // A delayed reschedule stays pending even when its allocation has been replaced by force.
  const isMoot = ({ TriggeredBy }: Evaluation) =>
    /^alloc-(failure|reschedule)$/.test(TriggeredBy) && !latest.some(hasFailed);
  return {
    job,
    allocations: latest,
    placementFailures,
    isBlocked: Object.keys(placementFailures).length > 0 && own.some(({ Status }) => Status === "blocked"),
    isFollowedUp: own.some((evaluation) => evaluation.Status === "pending" && !isMoot(evaluation)),
  };
}

export const hasFailed = ({ ClientStatus, DesiredStatus }: Allocation): boolean =>
  ClientStatus === "failed" || ClientStatus === "lost" || (ClientStatus === "complete" && DesiredStatus !== "run");

/** Whether an allocation has failed that its group's policy gives another attempt. */
export const hasAttemptsLeft = ({ job, allocations }: Run): boolean =>
  allocations.some(({ ClientStatus, TaskGroup, RescheduleTracker }) => {
    const { Attempts, Unlimited } = asBag(groupIn(job, TaskGroup)?.ReschedulePolicy);
    return ClientStatus === "failed" && (Unlimited || Number(Attempts) > (RescheduleTracker?.Events?.length ?? 0));
  });

/** Nomad calls an allocation running as soon as one task is, even a prestart task. */
function isStarting({ ClientStatus, TaskGroup, TaskStates }: Allocation, job: LiveJob): boolean {
  const isLast = (task: string) => asBag(taskIn(groupIn(job, TaskGroup), task)?.Lifecycle).Hook === "poststop";
  const waits = Object.entries(TaskStates ?? {}).some(([task, { State }]) => State === "pending" && !isLast(task));
  return ClientStatus === "pending" || (ClientStatus === "running" && waits);
}

/**
 * Nothing is judged while an allocation waits for a place. After that:
 * - `complete` needs every allocation to have ended well, once Nomad has no more attempts to make;
 * - a batch job is otherwise as healthy as it gets by being placed;
 * - any other job needs the tasks of its allocations to have started.
 */
export function judgeRun({ job, allocations, placementFailures, isBlocked, isFollowedUp }: Run, goal: Goal): Verdict {
  if (isBlocked) return "pending";
  if (goal !== "complete" && isBatch(job)) return "reached";
  const isUnsettled = (one: Allocation) =>
    goal === "complete" ? ["pending", "running", "unknown"].includes(one.ClientStatus) : isStarting(one, job);
  if (isFollowedUp || allocations.some(isUnsettled)) return "pending";
  const ranNowhere = goal === "complete" && allocations.length === 0 && Object.keys(placementFailures).length > 0;
  const failures = allocations.filter((one) => (goal === "complete" || one.DesiredStatus === "run") && hasFailed(one));
  return ranNowhere || failures.length > 0 ? "failed" : "reached";
}

export function runProgress({ allocations }: Run): string {
  const byStatus = Map.groupBy(allocations, ({ ClientStatus }) => ClientStatus);
  return [`${allocations.length} placed`, ...[...byStatus].map(([status, some]) => `${some.length} ${status}`)].join(
    ", ",
  );
}

/** Judges what has been observed of one version of a job. Nothing here asks Nomad. */
import { asBag, isZero, mapValues } from "../../../model/value.ts";
import {
  type Allocation,
  type Deployment,
  type Evaluation,
  type Group,
  type GroupProgress,
  isActive,
  isBatch,
  type LiveJob,
} from "../api.ts";
import { groupIn, taskIn } from "../content.ts";
import type { Goal } from "../options.ts";

export type Verdict = "reached" | "failed" | "pending";

const groupsOf = ({ TaskGroups }: Deployment) => Object.values(TaskGroups ?? {});
const isUnpromoted = ({ DesiredCanaries, Promoted }: GroupProgress) => DesiredCanaries > 0 && !Promoted;
const unpromoted = (deployment: Deployment) => groupsOf(deployment).filter(isUnpromoted);

/** The names of the groups whose canaries have not been promoted. */
export const canaryGroups = ({ TaskGroups }: Deployment): string[] =>
  Object.entries(TaskGroups ?? {}).flatMap(([name, group]) => (isUnpromoted(group) ? name : []));

/** The deployment as if it had only these groups. */
export const narrowed = (deployment: Deployment, groups: readonly string[]): Deployment => ({
  ...deployment,
  TaskGroups: mapValues(deployment.TaskGroups ?? {}, (group, name) => (groups.includes(name) ? group : undefined)),
});

/** Whether these groups are rolled out, in a deployment that cannot end until other groups are promoted too. */
export const waitsOnlyForOthers = (deployment: Deployment, groups: readonly string[]): boolean =>
  hasCanaries(deployment) &&
  groupsOf(narrowed(deployment, groups)).every(
    (group) => !isUnpromoted(group) && group.HealthyAllocs >= group.DesiredTotal,
  );

export const hasCanaries = (deployment: Deployment): boolean =>
  deployment.Status === "running" && unpromoted(deployment).length > 0;

export function areCanariesReady(deployment: Deployment): boolean {
  return (
    hasCanaries(deployment) && unpromoted(deployment).every((group) => group.HealthyAllocs >= group.DesiredCanaries)
  );
}

export const isEndedCanary = (one: Allocation): boolean =>
  Boolean(one.DeploymentStatus?.Canary && one.DeploymentStatus.Healthy) &&
  (one.DesiredStatus !== "run" || !isActive(one));

/** Whether a group that awaits promotion has fewer canaries that pass the test than it needs. */
export function lacksCanaries(
  deployment: Deployment,
  allocations: readonly Allocation[],
  test: (canary: Allocation) => boolean,
): boolean {
  const canaries = allocations.filter(
    (one) =>
      one.JobVersion === deployment.JobVersion &&
      one.DeploymentStatus?.Canary &&
      one.DesiredStatus === "run" &&
      test(one),
  );
  return Object.entries(deployment.TaskGroups ?? {}).some(
    ([name, group]) =>
      isUnpromoted(group) && canaries.filter(({ TaskGroup }) => TaskGroup === name).length < group.DesiredCanaries,
  );
}

export const needsPromotion = (deployment: Deployment): boolean =>
  areCanariesReady(deployment) && unpromoted(deployment).some(({ AutoPromote }) => !AutoPromote);

/** A version with a deployment has reached its goal when Nomad says so, or when only healthy canaries were asked for. */
export function judgeDeployment(deployment: Deployment, goal: Goal): Verdict {
  if (deployment.Status === "failed" || deployment.Status === "cancelled") return "failed";
  const isReached = deployment.Status === "successful" || (goal === "canaries" && areCanariesReady(deployment));
  return isReached ? "reached" : "pending";
}

/** A group that has placed nothing by its progress deadline. Nomad starts that clock only with the first placement. */
export const overdueGroup = ({ TaskGroups }: Deployment, runningMilliseconds: number): string | undefined =>
  Object.entries(TaskGroups ?? {}).find(
    ([, { DesiredTotal, PlacedAllocs, ProgressDeadline }]) =>
      DesiredTotal > 0 && PlacedAllocs === 0 && ProgressDeadline && runningMilliseconds > ProgressDeadline / 1e6,
  )?.[0];

/** A deployment leaves out failed allocations that are not rescheduled, so its success may not be the job's. */
export const coversJob = ({ Status, TaskGroups }: Deployment, job: LiveJob): boolean =>
  Status !== "successful" ||
  job.Type !== "service" ||
  (job.TaskGroups ?? []).every(({ Name, Count }) => (TaskGroups?.[Name]?.DesiredTotal ?? 0) >= (Count ?? 0));

/** A deployment stays successful whatever becomes of its allocations, so only they show that the job is up now. */
export function isUp(job: LiveJob, allocations: readonly Allocation[]): boolean {
  if (isOnEachNode(job))
    return !runOf(job, [], allocations).allocations.some((one) => one.DesiredStatus === "run" && hasFailed(one));
  const running = allocations.filter(
    (one) => one.DesiredStatus === "run" && areTasksRunning(one, groupIn(job, one.TaskGroup)),
  );
  const byGroup = Map.groupBy(running, ({ TaskGroup }) => TaskGroup);
  return (job.TaskGroups ?? []).every(({ Name, Count }) => (byGroup.get(Name)?.length ?? 0) >= (Count ?? 0));
}

export function deploymentProgress(deployment: Deployment): string {
  const describe = ([name, group]: [string, GroupProgress]) => {
    const isCanary = group.DesiredCanaries > 0 && !group.Promoted;
    const wanted = isCanary ? group.DesiredCanaries : group.DesiredTotal;
    const placed = `${Math.min(group.PlacedAllocs, wanted)}/${wanted} ${isCanary ? "canaries " : ""}placed`;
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
  /** The scheduler has allocations left to place: it waits for room, or has to try again. */
  readonly isPlacing: boolean;
  /** The scheduler will come back by itself, as it does to reschedule a failure. */
  readonly isFollowedUp: boolean;
}

export const isOnEachNode = ({ Type }: LiveJob): boolean => Type === "system" || Type === "sysbatch";

const countOf = ({ TaskGroups }: LiveJob) => (TaskGroups ?? []).reduce((sum, { Count }) => sum + (Count ?? 0), 0);

export function runOf(job: LiveJob, evaluations: readonly Evaluation[], allocations: readonly Allocation[]): Run {
  const own = evaluations.filter(({ CreateIndex }) => CreateIndex >= job.JobModifyIndex);
  const ended = own
    .filter(({ Status }) => /^(complete|failed)$/.test(Status))
    .sort((a, b) => b.ModifyIndex - a.ModifyIndex);
  const placementFailures = ended[0]?.FailedTGAllocs ?? {};
  // A system job's allocations have the same name on every node.
  const slotOf = ({ Name, NodeID }: Allocation) => (isOnEachNode(job) ? `${Name} ${NodeID}` : Name);
  // A service's failed allocation holds on to its place through later versions, until it is rescheduled.
  const holdsPlace = ({ Name, TaskGroup }: Allocation) =>
    job.Type === "service" && Number(/(\d+)\]$/.exec(Name)?.[1]) < (groupIn(job, TaskGroup)?.Count ?? 0);
  const attempts = allocations
    .filter((one) => one.CreateIndex >= job.CreateIndex && (one.JobVersion === job.Version || holdsPlace(one)))
    .sort((a, b) => a.CreateIndex - b.CreateIndex);
  const latest = [...new Map(attempts.map((allocation) => [slotOf(allocation), allocation])).values()];
  // A delayed reschedule stays pending even when its allocation has been replaced by force.
  const isObsolete = ({ TriggeredBy }: Evaluation) =>
    /^alloc-(failure|reschedule)$/.test(TriggeredBy) && !latest.some(hasFailed);
  const placed = latest.filter((one) => one.JobVersion === job.Version || one.DesiredStatus === "run");
  const isShort = !isOnEachNode(job) && placed.length < countOf(job);
  const isBlocked = !isZero(placementFailures) && own.some(({ Status }) => Status === "blocked");
  // An evaluation fails when its plans keep being rejected. Nomad follows it with another.
  const isRetrying = ended[0]?.Status === "failed" && (isOnEachNode(job) || isShort || latest.some(hasFailed));
  return {
    job,
    allocations: latest,
    placementFailures,
    isPlacing: isBlocked || isRetrying || (isShort && job.Status !== "dead"),
    isFollowedUp: own.some((evaluation) => evaluation.Status === "pending" && !isObsolete(evaluation)),
  };
}

/** Nomad 2 calls an allocation complete when it has killed it for running too long. */
export const ranTooLong = ({ ClientDescription = "" }: Allocation): boolean =>
  ClientDescription.includes("max_run_duration");

export function hasFailed(allocation: Allocation): boolean {
  const { ClientStatus, DesiredStatus } = allocation;
  if (ClientStatus === "complete") return DesiredStatus !== "run" || ranTooLong(allocation);
  return ClientStatus === "failed" || ClientStatus === "lost";
}

/** Nomad calls an allocation running as soon as one task is, even a prestart task. */
export function areTasksRunning({ ClientStatus, TaskStates }: Allocation, group: Group | undefined): boolean {
  const isUp = ([name, { State }]: [string, { State: string }]) => {
    const { Hook, Sidecar } = asBag(taskIn(group, name)?.Lifecycle);
    return State === "running" || Hook === "poststop" || (Hook && !Sidecar && State === "dead");
  };
  return ClientStatus === "running" && Object.entries(TaskStates ?? {}).every(isUp);
}

/** Go writes a time that is not set as the year 1. */
export const hasStarted = ({ TaskStates }: Allocation, task: string): boolean =>
  !(TaskStates?.[task]?.StartedAt ?? "0001").startsWith("0001");

/** Whether an allocation has failed, and its group's policy gives it another attempt. */
export const hasAttemptsLeft = ({ job, allocations }: Run): boolean =>
  allocations.some(({ ClientStatus, TaskGroup, RescheduleTracker }) => {
    const { Attempts, Unlimited } = asBag(groupIn(job, TaskGroup)?.ReschedulePolicy);
    return ClientStatus === "failed" && (Unlimited || Number(Attempts) > (RescheduleTracker?.Events?.length ?? 0));
  });

/**
 * Nothing is judged while the scheduler has more to place. After that:
 * - a batch job needs an allocation. For `complete`, each must have ended well, once Nomad has no more attempts to make;
 * - any other job needs each allocation to be healthy, as `healthOf` tells.
 */
export function judgeRun(run: Run, goal: Goal, healthOf: (allocation: Allocation) => Verdict): Verdict {
  const { job, allocations } = run;
  if (run.isPlacing) return "pending";
  if (isBatch(job) && allocations.length > 0 && goal !== "complete") return "reached";
  if (run.isFollowedUp) return "pending";
  if (isBatch(job)) {
    if (allocations.some(({ ClientStatus }) => /^(pending|running|unknown)$/.test(ClientStatus))) return "pending";
    return allocations.some(hasFailed) || (allocations.length === 0 && countOf(job) > 0) ? "failed" : "reached";
  }
  const verdicts = allocations.filter(({ DesiredStatus }) => DesiredStatus === "run").map(healthOf);
  return verdicts.includes("failed") ? "failed" : verdicts.includes("pending") ? "pending" : "reached";
}

export function runProgress({ allocations }: Run): string {
  const byStatus = Map.groupBy(allocations, ({ ClientStatus }) => ClientStatus);
  return [`${allocations.length} placed`, ...[...byStatus].map(([status, some]) => `${some.length} ${status}`)].join(
    ", ",
  );
}

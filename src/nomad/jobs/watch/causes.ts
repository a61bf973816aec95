/** Finds why a version of a job is not where it should be. Nothing here asks Nomad, and nothing is masked yet. */
import { asBag, firstOfEach } from "../../../model/value.ts";
import { type Allocation, isActive, isBatch, type LiveJob, type PlacementFailure, type TaskEvent } from "../api.ts";
import { groupIn, taskIn } from "../content.ts";
import type { Check } from "./checks.ts";
import type { Observation } from "./observation.ts";
import { areTasksRunning, hasFailed, ranTooLong } from "./verdict.ts";

export type TaskCause = {
  /**
   * - `exited`: its process ended.
   * - `error`: Nomad could not start it, or stopped it.
   * - `missing`: a template waits for something.
   * - `starting`: the event is the step that it has reached.
   */
  readonly kind: "exited" | "error" | "missing" | "starting";
  readonly allocation: Allocation;
  readonly task: string;
  readonly event: TaskEvent;
};

export type Cause =
  | TaskCause
  | { readonly kind: "unplaced"; readonly group: string; readonly failure: PlacementFailure }
  | { readonly kind: "checks"; readonly allocation: Allocation; readonly checks: readonly Check[] }
  | { readonly kind: "prestart"; readonly allocation: Allocation; readonly task: string }
  | { readonly kind: "predecessor"; readonly allocation: Allocation; readonly previous: Allocation }
  | { readonly kind: "ended" | "unreported"; readonly allocation: Allocation };

/** Explaining a cause needs requests, and a reader has use for only a few. */
export const MOST_CAUSES = 3;

/** Whether the cause is a step that a healthy job goes through too, so that only its length is a problem. */
export const isDelay = (cause: Cause): boolean =>
  cause.kind === "checks"
    ? cause.checks.every(({ status }) => status !== "failing")
    : ["starting", "prestart", "predecessor", "unreported"].includes(cause.kind);

/** The topic is the same for the same problem in each allocation of a group, and in each attempt. */
export const topicOf = (cause: Cause): string =>
  cause.kind === "unplaced"
    ? JSON.stringify([cause.group])
    : JSON.stringify([cause.allocation.TaskGroup, "task" in cause ? cause.task : null]);

/** One cause for each topic: its latest failure, or else a delay. Failures come first. */
export function causesOf(observation: Observation): Cause[] {
  const unplaced = Object.entries(observation.run.placementFailures).map(
    ([group, failure]): Cause => ({ kind: "unplaced", group, failure }),
  );
  const found = observation.allocations
    .filter(isOfVersion(observation))
    .toSorted((a, b) => b.CreateIndex - a.CreateIndex)
    .flatMap((allocation) => causesIn(allocation, observation))
    .sort((a, b) => Number(isDelay(a)) - Number(isDelay(b)));
  return firstOfEach([...unplaced, ...found], topicOf);
}

/** The version's own allocations, and failed ones that keep their place. An attempt counts until a later one runs. */
function isOfVersion({ run }: Observation) {
  const latest = new Set(run.allocations);
  const stillStarting = new Set(run.allocations.filter(isStarting).map(({ Name }) => Name));
  return (allocation: Allocation) =>
    allocation.JobVersion === run.job.Version
      ? latest.has(allocation) || (allocation.ClientStatus === "failed" && stillStarting.has(allocation.Name))
      : latest.has(allocation) && hasFailed(allocation) && !wasRetired(allocation);
}

/** Whether it ended only because its job was stopped or updated, which says nothing about a later version. */
const wasRetired = ({ ClientStatus, DesiredStatus, DesiredTransition }: Allocation) =>
  ClientStatus === "complete" && DesiredStatus === "stop" && !DesiredTransition?.Migrate;

const isStarting = ({ ClientStatus }: Allocation) => ClientStatus === "pending";

export function causesIn(allocation: Allocation, { run: { job }, allocations, checks }: Observation): Cause[] {
  const { ID, Name, ClientStatus, DesiredStatus, DeploymentStatus } = allocation;
  if (ClientStatus === "lost" || ClientStatus === "unknown" || ranTooLong(allocation))
    return [{ kind: "ended", allocation }];
  if (ClientStatus === "complete" && isBatch(job) && !hasFailed(allocation)) return [];

  const isRunning = areTasksRunning(allocation, groupIn(job, allocation.TaskGroup));
  const unwell = (checks.get(ID) ?? []).filter(({ status }) => status !== "passing");
  const ofChecks: Cause[] = isRunning && unwell.length > 0 ? [{ kind: "checks", allocation, checks: unwell }] : [];
  if (isRunning && DesiredStatus === "run" && DeploymentStatus?.Healthy) return ofChecks;

  const failures = Object.keys(allocation.TaskStates ?? {}).flatMap((task) => failureOf(allocation, task, job) ?? []);
  if (failures.length > 0 || ofChecks.length > 0) return [...failures, ...ofChecks];
  if (!isActive(allocation)) return [{ kind: "ended", allocation }];
  if (isRunning) return DeploymentStatus?.Healthy === false ? [{ kind: "ended", allocation }] : [];

  const previous = allocations.find(
    (one) => one.Name === Name && one.DesiredStatus !== "run" && one.ClientStatus === "running",
  );
  return previous && isStarting(allocation) && !hasBegunSetup(allocation)
    ? [{ kind: "predecessor", allocation, previous }]
    : delaysIn(allocation, job);
}

const hasBegunSetup = ({ TaskStates }: Allocation) =>
  Object.values(TaskStates ?? {}).some(({ Events }) => Events?.some(({ Type }) => Type !== "Received"));

function lifecycleOf({ TaskGroup }: Allocation, task: string, job: LiveJob) {
  const { Hook, Sidecar } = asBag(taskIn(groupIn(job, TaskGroup), task)?.Lifecycle);
  return { hook: Hook, isMeantToEnd: Hook ? !Sidecar : isBatch(job) };
}

function failureOf(allocation: Allocation, task: string, job: LiveJob): TaskCause | undefined {
  const { State, Failed, Events } = allocation.TaskStates?.[task] ?? {};
  const { isMeantToEnd } = lifecycleOf(allocation, task, job);
  if (State === "dead" && !Failed && isMeantToEnd) return undefined;
  // An allocation that was updated in place brings along the events of earlier versions.
  const since = State === "running" && allocation.CreateIndex < job.JobModifyIndex ? Number(job.SubmitTime) : 0;
  const events = (Events ?? []).filter(({ Time }) => Number(Time ?? 0) >= since);

  let cause: TaskCause | undefined;
  let isBeingStopped = false;
  for (const event of events) {
    const { Type, DisplayMessage, ExitCode, Signal, FailsTask } = event;
    const as = (kind: TaskCause["kind"]) => ({ kind, allocation, task, event });
    if (Type === "Terminated") {
      // Once Nomad stops a task, its exit code says nothing about the task.
      if (!isBeingStopped && (ExitCode || Signal || !isMeantToEnd)) cause = as("exited");
    } else if (Type === "Template" && DisplayMessage.startsWith("Missing:")) cause = as("missing");
    else if (Type === "Restart Signaled" && DisplayMessage.startsWith("healthcheck:")) cause = as("error");
    else if (Type === "Not Restarting") cause ??= as("error");
    else if (FailsTask || (/fail/i.test(Type) && Type !== "Sibling Task Failed")) cause = as("error");
    // A task that gets further has recovered from whatever kept it from starting.
    else if ((Type === "Started" || Type === "Driver") && cause?.kind === "missing") cause = undefined;
    // What follows the failure does not explain it. A template that has failed can still report what it once waited for.
    if (FailsTask) break;
    isBeingStopped = Type === "Killing" || Type === "Restart Signaled" || (isBeingStopped && Type !== "Started");
  }
  return cause;
}

/** What a starting allocation waits for. Its prestart tasks hold up all others. */
function delaysIn(allocation: Allocation, job: LiveJob): Cause[] {
  const tasks = Object.entries(allocation.TaskStates ?? {}).map(([task, { State, Events }]) => ({
    ...lifecycleOf(allocation, task, job),
    ...{ task, state: State, event: Events?.at(-1) },
  }));
  if (tasks.length === 0) return [{ kind: "unreported", allocation }];
  const open = tasks.filter(({ state, isMeantToEnd, hook }) =>
    hook === "prestart" && isMeantToEnd ? state !== "dead" : state === "pending",
  );
  const [first = []] = ["prestart", undefined, "poststart"]
    .map((stage) => open.filter(({ hook }) => hook === stage))
    .filter(({ length }) => length > 0);
  return first.map(({ task, state, event }): Cause => {
    if (state === "running") return { kind: "prestart", allocation, task };
    return event ? { kind: "starting", allocation, task, event } : { kind: "unreported", allocation };
  });
}

/** The health rules of a group's `update` block, applied here when Nomad has made no deployment to apply them. */
import { asBag } from "../../../model/value.ts";
import { type Allocation, type Group, isBatch, type LiveJob } from "../api.ts";
import { groupIn } from "../content.ts";
import type { JobHandle } from "../handle.ts";
import { type Check, isUnseenInConsul, readChecks } from "./checks.ts";
import type { WatchContext } from "./context.ts";
import { areTasksRunning, hasFailed, type Run, type Verdict } from "./verdict.ts";

/** Times are in milliseconds. A job with no `update` block, as old servers store a system job, has Nomad's defaults. */
export function healthRulesOf(group: Group | undefined) {
  const {
    HealthCheck = "checks",
    MinHealthyTime = 10e9,
    HealthyDeadline = 300e9,
    ProgressDeadline = 600e9,
  } = asBag(group?.Update);
  return {
    healthCheck: String(HealthCheck),
    minHealthyTime: Number(MinHealthyTime) / 1e6,
    healthyDeadline: Number(HealthyDeadline) / 1e6,
    progressDeadline: Number(ProgressDeadline) / 1e6 || Infinity,
  };
}

interface Observed {
  readonly firstSeen: number;
  /** Since when all tasks have run and all checks have passed, and how many restarts there had been by then. */
  steady?: { since: number; restarts: number };
  isHealthy?: true;
}

/** Tracks the allocations of one version. Times are this machine's, so that clocks need not agree. */
export class Health {
  /** Why an allocation that has not failed is unhealthy, worded to follow a failure. */
  reason: string | undefined;
  /** An allocation was judged healthy by its tasks alone, without its checks. */
  hasMissedChecks = false;
  readonly #handle: JobHandle;
  readonly #job: LiveJob;
  readonly #context: WatchContext;
  readonly #observed = new Map<string, Observed>();
  #lastProgress = Date.now();

  constructor(handle: JobHandle, job: LiveJob, context: WatchContext) {
    this.#handle = handle;
    this.#job = job;
    this.#context = context;
  }

  /** Whether no allocation has become healthy within the progress deadline. A batch job has none. */
  get isOverdue(): boolean {
    const deadlines = (this.#job.TaskGroups ?? []).map((group) => healthRulesOf(group).progressDeadline);
    return !isBatch(this.#job) && Date.now() - this.#lastProgress > Math.max(...deadlines);
  }

  /** Takes one more look at each allocation, and gives their verdicts. */
  async judge({ allocations }: Run): Promise<(allocation: Allocation) => Verdict> {
    const judged = isBatch(this.#job) ? [] : allocations.filter(({ DesiredStatus }) => DesiredStatus === "run");
    const checked = judged.filter(
      ({ ID, TaskGroup, ClientStatus }) =>
        ClientStatus === "running" &&
        !this.#observed.get(ID)?.isHealthy &&
        healthRulesOf(groupIn(this.#job, TaskGroup)).healthCheck === "checks",
    );
    const checks = await readChecks(this.#handle, this.#job, checked, this.#context);
    const verdicts = new Map(judged.map((one) => [one, this.#judge(one, checks.get(one.ID) ?? [])]));
    return (allocation) => verdicts.get(allocation) ?? "pending";
  }

  #judge(allocation: Allocation, checks: readonly Check[]): Verdict {
    if (hasFailed(allocation)) return "failed";
    const observed = this.#observed.get(allocation.ID) ?? { firstSeen: Date.now() };
    this.#observed.set(allocation.ID, observed);
    if (observed.isHealthy) return "reached";

    const group = groupIn(this.#job, allocation.TaskGroup);
    const { minHealthyTime, healthyDeadline } = healthRulesOf(group);
    const isRunning = areTasksRunning(allocation, group);
    const isUp = isRunning && this.#passes(allocation, checks);
    const now = Date.now();
    const restarts = Object.values(allocation.TaskStates ?? {}).reduce((sum, { Restarts = 0 }) => sum + Restarts, 0);
    if (!isUp || observed.steady?.restarts !== restarts) observed.steady = isUp ? { since: now, restarts } : undefined;
    if (observed.steady && now - observed.steady.since >= minHealthyTime) {
      observed.isHealthy = true;
      this.hasMissedChecks ||= this.#job.Type !== "service" && checks.some(isUnseenInConsul);
      this.#lastProgress = now;
      return "reached";
    }
    if (now - observed.firstSeen <= healthyDeadline) return "pending";
    const cause = isRunning && !isUp ? "its checks did not pass" : "its tasks did not run for min_healthy_time";
    this.reason = `: allocation ${allocation.ID.slice(0, 8)} missed its healthy_deadline, as ${cause}`;
    return "failed";
  }

  #passes({ DeploymentStatus }: Allocation, checks: readonly Check[]): boolean {
    const open = checks.filter(({ status }) => status !== "passing");
    if (open.length === 0) return true;
    if (!open.every(isUnseenInConsul)) return false;
    // Nomad does not pass on Consul's checks. But it judges a service's allocations by them, for the `migrate` block.
    return this.#job.Type !== "service" || DeploymentStatus?.Healthy === true;
  }
}

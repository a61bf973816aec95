/** The health rules of a group's `update` block, applied here when Nomad has made no deployment to apply them. */
import { ignoring } from "../../../http/errors.ts";
import { path } from "../../../http/path.ts";
import type { Log } from "../../../model/context.ts";
import { asBag, asList, type Bag } from "../../../model/value.ts";
import { type Allocation, type Group, isBatch, type LiveJob } from "../api.ts";
import { groupIn, taskIn } from "../content.ts";
import type { JobHandle } from "../handle.ts";
import { hasFailed, type Run, type Verdict } from "./verdict.ts";

/** In milliseconds. A job with no `update` block, as old servers store a system job, has Nomad's defaults. */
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
  readonly #handle: JobHandle;
  readonly #job: LiveJob;
  readonly #log: Log;
  readonly #observed = new Map<string, Observed>();
  #lastProgress = Date.now();
  #hasWarned = false;

  constructor(handle: JobHandle, job: LiveJob, log: Log) {
    this.#handle = handle;
    this.#job = job;
    this.#log = log;
  }

  /** Whether no allocation has become healthy within the progress deadline. A batch job has none. */
  get isOverdue(): boolean {
    const deadlines = (this.#job.TaskGroups ?? []).map((group) => healthRulesOf(group).progressDeadline);
    return !isBatch(this.#job) && Date.now() - this.#lastProgress > Math.max(...deadlines);
  }

  /** Takes one more look at each allocation, and gives their verdicts. */
  async judge({ allocations }: Run): Promise<(allocation: Allocation) => Verdict> {
    const judged = isBatch(this.#job) ? [] : allocations.filter(({ DesiredStatus }) => DesiredStatus === "run");
    const verdicts = new Map(await Promise.all(judged.map(async (one) => [one, await this.#judge(one)] as const)));
    return (allocation) => verdicts.get(allocation) ?? "pending";
  }

  async #judge(allocation: Allocation): Promise<Verdict> {
    if (hasFailed(allocation)) return "failed";
    const observed = this.#observed.get(allocation.ID) ?? { firstSeen: Date.now() };
    this.#observed.set(allocation.ID, observed);
    if (observed.isHealthy) return "reached";

    const group = groupIn(this.#job, allocation.TaskGroup);
    const { healthCheck, minHealthyTime, healthyDeadline } = healthRulesOf(group);
    const isRunning = areTasksRunning(allocation, group);
    const isUp = isRunning && (healthCheck !== "checks" || (await this.#passesChecks(allocation, group)));
    const now = Date.now();
    const restarts = Object.values(allocation.TaskStates ?? {}).reduce((sum, { Restarts = 0 }) => sum + Restarts, 0);
    if (!isUp || observed.steady?.restarts !== restarts) observed.steady = isUp ? { since: now, restarts } : undefined;
    if (observed.steady && now - observed.steady.since >= minHealthyTime) {
      observed.isHealthy = true;
      this.#lastProgress = now;
      return "reached";
    }
    if (now - observed.firstSeen <= healthyDeadline) return "pending";
    const cause = isRunning && !isUp ? "its checks did not pass" : "its tasks did not run for min_healthy_time";
    this.reason = `: allocation ${allocation.ID.slice(0, 8)} missed its healthy_deadline, as ${cause}`;
    return "failed";
  }

  async #passesChecks({ ID, DeploymentStatus }: Allocation, group: Group | undefined): Promise<boolean> {
    const providers = checkProvidersOf(group);
    if (providers.length === 0) return true;
    if (providers.includes("nomad")) return passesNomadChecks(this.#handle, ID);
    // Nomad does not pass on Consul's checks. But it judges a service's allocations by them, for the `migrate` block.
    if (this.#job.Type === "service") return DeploymentStatus?.Healthy === true;
    if (!this.#hasWarned)
      this.#log.warn("With no deployment, Nomad does not report Consul checks. Only the tasks are judged.");
    this.#hasWarned = true;
    return true;
  }
}

/** Who runs the health checks of a group's services: `nomad` or `consul`. */
export const checkProvidersOf = (group: Group | undefined): unknown[] =>
  [group, ...(group?.Tasks ?? [])]
    .flatMap((owner) => asList(owner?.Services).map(asBag))
    .flatMap(({ Provider, Checks }) => (asList(Checks).length > 0 ? [Provider] : []));

/** A node that does not answer gives no evidence. */
export async function passesNomadChecks(handle: JobHandle, allocationId: string): Promise<boolean> {
  const url = path`/v1/client/allocation/${allocationId}/checks`;
  const found = await handle.client.get<Record<string, Bag> | null>(url, handle.options()).catch(ignoring(404, 500));
  const checks = Object.values(found ?? {});
  return checks.length > 0 && checks.every(({ Status, Mode }) => Status === "success" || Mode === "readiness");
}

/** Nomad calls an allocation running as soon as one task is, even a prestart task. */
export function areTasksRunning({ ClientStatus, TaskStates }: Allocation, group: Group | undefined): boolean {
  const isUp = ([name, { State }]: [string, { State: string }]) => {
    const { Hook, Sidecar } = asBag(taskIn(group, name)?.Lifecycle);
    return State === "running" || Hook === "poststop" || (Hook && !Sidecar && State === "dead");
  };
  return ClientStatus === "running" && Object.entries(TaskStates ?? {}).every(isUp);
}

/** Whether a job is up now, for `steppe status`. A rollout asks another question: whether one version came up. */
import { ignoring } from "../../../http/errors.ts";
import type { Health } from "../../../model/health.ts";
import {
  type Allocation,
  type Deployment,
  type Evaluation,
  isActive,
  isBatch,
  isParent,
  type JobStub,
  type LiveJob,
} from "../api.ts";
import { groupIn } from "../content.ts";
import { JobHandle } from "../handle.ts";
import type { JobMask } from "../mask/job-mask.ts";
import { causesOf, MOST_CAUSES } from "./causes.ts";
import { type Check, isUnseenInConsul, readChecks } from "./checks.ts";
import type { WatchContext } from "./context.ts";
import { explain, lastingLinesOf } from "./explain.ts";
import { areTasksRunning, runOf } from "./verdict.ts";

/** What Nomad says of one job at one moment. */
export interface Observed {
  job: LiveJob;
  /** The last attempt at each allocation that the job still wants. */
  allocations: Allocation[];
  /** The checks of the running allocations, by allocation ID. */
  checks: ReadonlyMap<string, readonly Check[]>;
  /** The deployment of the current version, unless it has succeeded. */
  deployment: Deployment | undefined;
  /** How many allocations found no room. It is asked for only where the job's counts cannot tell. */
  queued: number;
}

/** Gives nothing if Nomad has no such job. `isMeantToStop` says that the program itself stops it. */
export async function healthOf(
  handle: JobHandle,
  jobMask: JobMask,
  context: WatchContext,
  isMeantToStop = false,
): Promise<Health | undefined> {
  const job = await handle.find();
  if (!job) return undefined;
  const runs = !job.Stop && !isParent(job);
  const [all, deployment, queued] = await Promise.all([
    runs ? handle.allocations() : [],
    runs && !isBatch(job) && !job.Stable ? handle.deploymentOf(job) : undefined,
    runs && job.Type !== "service" ? queuedOf(handle) : 0,
  ]);
  const allocations = lastAttempts(job, all);
  const running = allocations.filter(({ ClientStatus }) => ClientStatus === "running");
  const checks = await readChecks(handle, job, running, context);
  const health = judgeHealth({ job, allocations, checks, deployment, queued }, isMeantToStop);
  if (job.Periodic && !job.Stop) return { ...health, ...(await lastRunOf(handle, jobMask, context)) };
  if (health.isHealthy || !runs) return health;

  // A report does not wait for the scheduler, as a rollout does.
  const evaluations = await handle.client.list<Evaluation>(handle.url("evaluations"), handle.options());
  const causes = causesOf({ run: runOf(job, evaluations, all), allocations: all, checks }).slice(0, MOST_CAUSES);
  const explanations = await Promise.all(causes.map((cause) => explain(cause, { handle, job, jobMask, context })));
  return { ...health, causes: explanations.flatMap(lastingLinesOf).map((line) => jobMask.text(line)) };
}

/** A periodic job is as healthy as its last run that has a result. A run that Nomad has collected has none. */
async function lastRunOf(handle: JobHandle, mask: JobMask, context: WatchContext): Promise<Partial<Health>> {
  const children = await handle.children().catch(ignoring(403));
  if (!children) return { note: "periodic; its runs were not seen, which needs list-jobs" };
  const newestFirst = children.toSorted((a, b) => b.CreateIndex - a.CreateIndex);
  const candidates = new Set([newestFirst[0], newestFirst.find(({ Status }) => Status === "dead")]);
  for (const { ID: id } of [...candidates].filter((child): child is JobStub => child !== undefined)) {
    const run = await healthOf(new JobHandle(handle.client, { ...handle.address, id }), mask, context);
    if (run && !run.isHealthy) return { isHealthy: false, note: `its last run: ${run.note}`, causes: run.causes };
  }
  return {};
}

function lastAttempts(job: LiveJob, allocations: Allocation[]): Allocation[] {
  const wanted = allocations.filter(
    ({ DesiredStatus, JobVersion }) => DesiredStatus === "run" && (!isBatch(job) || JobVersion === job.Version),
  );
  if (job.Type === "service") return wanted;
  // A system job's allocations have the same name on every node.
  const slotOf = ({ Name, NodeID }: Allocation) => (job.Type === "batch" ? Name : `${Name} ${NodeID}`);
  return [...new Map(wanted.sort((a, b) => a.CreateIndex - b.CreateIndex).map((one) => [slotOf(one), one])).values()];
}

async function queuedOf(handle: JobHandle): Promise<number> {
  type Summary = { Summary?: Record<string, { Queued: number }> | null };
  const { Summary } = await handle.client.get<Summary>(handle.url("summary"), handle.options());
  return Object.values(Summary ?? {}).reduce((sum, { Queued }) => sum + Queued, 0);
}

/**
 * - A stopped job is healthy only if the program stops it, or it is a batch job.
 * - A periodic or parameterized job runs nothing itself.
 * - A batch job is healthy unless an allocation has failed, or finds no room.
 * - Any other job needs all of its allocations up, and its deployment not to have failed. Canaries are counted apart.
 */
export function judgeHealth(observed: Observed, isMeantToStop: boolean): Health {
  const { job, allocations, deployment, queued } = observed;
  const groups = job.TaskGroups ?? [];
  const count = groups.reduce((sum, { Count }) => sum + (Count ?? 0), 0);
  const isCanary = (one: Allocation) => Boolean(one.DeploymentStatus?.Canary);
  const canaries = allocations.filter((one) => isCanary(one) && isActive(one)).length;
  const verdict = (healthy: number, wanted: number, isHealthy: boolean, note?: string | false): Health => ({
    ...{ job: job.ID, namespace: job.Namespace, version: job.Version },
    ...{ healthy, wanted, canaries, isHealthy, note: note || undefined },
  });

  if (job.Stop) {
    const isAtRest = isMeantToStop || (isBatch(job) && !isParent(job));
    return verdict(0, isAtRest || job.Type !== "service" ? 0 : count, isAtRest, "stopped");
  }
  if (isParent(job)) return verdict(0, 0, true, job.Periodic ? "periodic" : "parameterized");
  const unplaced = queued > 0 && `${queued} not placed`;
  if (isBatch(job)) {
    const failed = allocations.filter(({ ClientStatus }) => /^(failed|lost|unknown)$/.test(ClientStatus)).length;
    const note = (failed > 0 && `${failed} failed`) || unplaced || (job.Status === "dead" && "finished");
    return verdict(allocations.length - failed, allocations.length + queued, failed + queued === 0, note);
  }

  const serving = allocations.filter((one) => !isCanary(one));
  const up = serving.filter((one) => isUp(one, observed));
  const upIn = (name: string) => up.filter(({ TaskGroup }) => TaskGroup === name).length;
  const [healthy, wanted] =
    job.Type === "service"
      ? [groups.reduce((sum, { Name, Count }) => sum + Math.min(upIn(Name), Count ?? 0), 0), count]
      : [up.length, serving.length + queued];
  const runsNowhere = wanted === 0 && count > 0;
  // Once every allocation is of this version and up, a deployment that gave up on them says nothing more.
  const isRolledOut = healthy === wanted && up.every(({ JobVersion }) => JobVersion === job.Version);
  const hasFailed = deployment?.Status === "failed" && !isRolledOut;
  const failing = allocations.filter((one) => !passesChecks(one, observed)).length;
  const unseen = [...observed.checks.values()].flat().some(isUnseenInConsul) && "its Consul checks were not seen";
  const note =
    (hasFailed && "its deployment failed") ||
    (failing > 0 && `${failing} failing checks`) ||
    (runsNowhere && "no node runs it") ||
    unplaced ||
    (isUnderWay(deployment) && (canaries > 0 ? "awaits promotion" : "deploying"));
  return verdict(
    healthy,
    wanted,
    healthy === wanted && !hasFailed && !runsNowhere,
    [note, unseen].filter(Boolean).join("; "),
  );
}

const isUnderWay = (deployment: Deployment | undefined): boolean =>
  deployment !== undefined && !/^(successful|failed|cancelled)$/.test(deployment.Status);

const passesChecks = ({ ID }: Allocation, { checks }: Observed): boolean =>
  (checks.get(ID) ?? []).every((check) => check.status === "passing" || isUnseenInConsul(check));

function isUp(allocation: Allocation, observed: Observed): boolean {
  const { job, deployment } = observed;
  const { TaskGroup, JobVersion, DeploymentStatus } = allocation;
  const awaitsVerdict = isUnderWay(deployment) && JobVersion === job.Version && deployment?.TaskGroups?.[TaskGroup];
  const isJudgedWell = DeploymentStatus?.Healthy ?? !awaitsVerdict;
  return areTasksRunning(allocation, groupIn(job, TaskGroup)) && isJudgedWell && passesChecks(allocation, observed);
}

/** Whether a job is up now, for `steppe status`. A rollout asks another question: whether one version came up. */
import type { Context } from "../../../model/context.ts";
import type { Health } from "../../../model/health.ts";
import type { NomadClient } from "../../client/client.ts";
import { recordedJob } from "../address.ts";
import { type Allocation, type Deployment, isBatch, isParent, type LiveJob } from "../api.ts";
import { groupIn } from "../content.ts";
import type { JobState } from "../fields.ts";
import type { JobHandle } from "../handle.ts";
import { areTasksRunning, checkProvidersOf, passesNomadChecks } from "./health.ts";

/** What Nomad says of one job at one moment. */
export interface Observed {
  job: LiveJob;
  /** The last attempt at each allocation that the job still wants. */
  allocations: Allocation[];
  /** The IDs of those whose health checks do not pass. */
  failing: Set<string>;
  /** The deployment of the current version, unless it has succeeded. */
  deployment: Deployment | undefined;
  /** How many allocations found no room. It is asked for only where the job's counts cannot tell. */
  queued: number;
}

export async function jobHealth(state: JobState, { client }: Context<NomadClient>): Promise<Health[]> {
  const health = await healthOf(await recordedJob(state, client), state.__applied?.isStopped);
  // The refresh has kept the job although Nomad lacks it, which it does only for one that has finished.
  const { name: job = "", namespace = "", version = 0 } = state;
  return [health ?? { job, namespace, version, healthy: 0, wanted: 0, canaries: 0, isHealthy: true, note: "finished" }];
}

/** Gives nothing if Nomad has no such job. `isMeantToStop` says that the program itself stops it. */
export async function healthOf(handle: JobHandle, isMeantToStop = false): Promise<Health | undefined> {
  const job = await handle.find();
  if (!job) return undefined;
  const runs = !job.Stop && !isParent(job);
  const [all, deployment, queued] = await Promise.all([
    runs ? handle.allocations() : [],
    runs && !isBatch(job) && !job.Stable ? handle.deploymentOf(job) : undefined,
    runs && job.Type !== "service" ? queuedOf(handle) : 0,
  ]);
  const allocations = lastAttempts(job, all);
  const passes = await Promise.all(allocations.map((allocation) => passesChecks(handle, job, allocation)));
  const failing = new Set(allocations.filter((_, index) => !passes[index]).map(({ ID }) => ID));
  return judgeHealth({ job, allocations, failing, deployment, queued }, isMeantToStop);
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

/** Nomad reports the checks that it runs itself, and not Consul's. */
async function passesChecks(handle: JobHandle, job: LiveJob, { ID, TaskGroup, ClientStatus }: Allocation) {
  const isChecked = ClientStatus === "running" && checkProvidersOf(groupIn(job, TaskGroup)).includes("nomad");
  return !isChecked || passesNomadChecks(handle, ID);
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
  const canaries = allocations.filter((one) => isCanary(one) && /^(pending|running)$/.test(one.ClientStatus)).length;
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
  const note =
    (hasFailed && "its deployment failed") ||
    (observed.failing.size > 0 && `${observed.failing.size} failing checks`) ||
    (runsNowhere && "no node runs it") ||
    unplaced ||
    (isUnderWay(deployment) && (canaries > 0 ? "awaits promotion" : "deploying"));
  return verdict(healthy, wanted, healthy === wanted && !hasFailed && !runsNowhere, note);
}

const isUnderWay = (deployment: Deployment | undefined): boolean =>
  deployment !== undefined && !/^(successful|failed|cancelled)$/.test(deployment.Status);

function isUp(allocation: Allocation, { job, failing, deployment }: Observed): boolean {
  const { ID, TaskGroup, JobVersion, DeploymentStatus } = allocation;
  const awaitsVerdict = isUnderWay(deployment) && JobVersion === job.Version && deployment?.TaskGroups?.[TaskGroup];
  const isJudgedWell = DeploymentStatus?.Healthy ?? !awaitsVerdict;
  return areTasksRunning(allocation, groupIn(job, TaskGroup)) && isJudgedWell && !failing.has(ID);
}

import type { Allocation, Deployment, LiveJob } from "../api.ts";
import type { JobHandle } from "../handle.ts";
import { type Check, readChecks } from "./checks.ts";
import type { WatchContext } from "./context.ts";
import { isEndedCanary, type Run, runOf } from "./verdict.ts";

/** One look at one version of a job. */
export interface Observation {
  readonly run: Run;
  /** All of the job's allocations, of any version. */
  readonly allocations: readonly Allocation[];
  /** The checks by allocation ID, for the allocations whose checks were read. */
  readonly checks: ReadonlyMap<string, readonly Check[]>;
  /** The deployment, which is read only when a canary has ended. */
  readonly deployment?: Deployment | undefined;
}

/** The allocations of a group fail alike, and each has to be asked on its node. */
const MOST_CHECKED_IN_GROUP = 3;

export async function observe(handle: JobHandle, job: LiveJob, context: WatchContext): Promise<Observation> {
  const evaluations = await handle.evaluations();
  const allocations = await handle.allocations();
  const run = runOf(job, evaluations, allocations);
  const unproven = run.allocations.filter(
    ({ JobVersion, ClientStatus, DeploymentStatus }) =>
      JobVersion === job.Version && ClientStatus === "running" && !DeploymentStatus?.Healthy,
  );
  const sample = [...Map.groupBy(unproven, ({ TaskGroup }) => TaskGroup).values()].flatMap((members) =>
    members.slice(0, MOST_CHECKED_IN_GROUP),
  );
  const [checks, deployment] = await Promise.all([
    readChecks(handle, job, sample, context),
    // A promotion removes the canaries' marks, so the deployment must not be older than the allocations.
    allocations.some((one) => one.JobVersion === job.Version && isEndedCanary(one))
      ? handle.deploymentOf(job)
      : undefined,
  ]);
  return { run, allocations, checks, deployment };
}

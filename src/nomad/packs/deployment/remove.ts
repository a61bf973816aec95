import { identityOf } from "../../jobs/state.ts";
import { removeJob } from "../../jobs/write/remove.ts";
import type { Inputs, PackContext } from "../fields.ts";
import { forEachJob, jobContextOf } from "./job-context.ts";
import type { DeployedJob } from "./record.ts";

/** Stops jobs, but for those that another resource now has. `onGone` is told of each that is no longer the pack's. */
export async function removeJobs(
  jobs: DeployedJob[],
  { deregisterOnDestroy, purgeOnDestroy, stopChildren }: Inputs,
  context: PackContext,
  onGone?: (job: DeployedJob) => void,
): Promise<void> {
  await forEachJob(jobs, async (job) => {
    const state = { ...job.state, deregisterOnDestroy, purgeOnDestroy, stopChildren };
    if (!context.ownership.isClaimed(identityOf(state))) await removeJob(state, jobContextOf(context, job, job));
    onGone?.(job);
  });
}

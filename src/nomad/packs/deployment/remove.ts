import { handOverJob } from "../../jobs/handlers/hand-over.ts";
import { identityOf } from "../../jobs/state.ts";
import { removeJob } from "../../jobs/write/remove.ts";
import type { Inputs, PackContext } from "../fields.ts";
import { forEachJob, jobContextOf } from "./job-context.ts";
import type { DeployedJob } from "./record.ts";

/** Stops the jobs, except those that another resource now owns. `onGone` gets each job that leaves the pack. */
export async function removeJobs(
  jobs: DeployedJob[],
  { deregisterOnDestroy, purgeOnDestroy, stopChildren }: Inputs,
  context: PackContext,
  onGone?: (job: DeployedJob) => void,
): Promise<void> {
  const { ownership } = context;
  const named = new Map(jobs.map((job) => [identityOf(job.state), job]));
  const { claimedByOthers } = await ownership.plan({
    recorded: named,
    wanted: new Set(),
    live: named,
    namesOf: (name) => [name],
  });
  await forEachJob(jobs, async (job) => {
    const [name, own] = [identityOf(job.state), jobContextOf(context, job, job)];
    const state = { ...job.state, deregisterOnDestroy, purgeOnDestroy, stopChildren };
    const keeper = ownership.keeperOf(name);
    if (keeper) await handOverJob(state, keeper, own);
    else if (!claimedByOthers.includes(name)) await removeJob(state, own);
    onGone?.(job);
  });
}

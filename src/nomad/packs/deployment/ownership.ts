/**
 * The ownership rules that a pack needs beyond those that the handlers of `Job` apply to each job
 * (`docs/ownership.md`).
 */
import { JobHandle } from "../../jobs/handle.ts";
import { assertMayOverwrite, refuseRivals } from "../../jobs/ownership/rules.ts";
import { identityOf, nameAt } from "../../jobs/state.ts";
import type { Learned, PackContext } from "../fields.ts";
import { forEachJob } from "./job-context.ts";
import { DEPLOYMENT_KEY, deploymentIn } from "./record.ts";
import type { Step } from "./steps.ts";

export const namesIn = (state: Learned): string[] => deploymentIn(state).jobs.map((job) => identityOf(job.state));

const nameOf = ({ old, address, context }: Step) => (old ? identityOf(old.state) : nameAt(address, context.client));

/**
 * Claims the jobs, and runs `work` unless another resource of the stack wants one of the new ones too.
 * Whether a job on the server is in the way shows only in its stamp, which `assertNewJobsMayBeWritten` reads.
 */
export function withClaims<T>(steps: Step[], context: PackContext, work: () => Promise<T>): Promise<T> {
  const wanted = new Map(steps.map((step) => [nameOf(step), step.address.id]));
  const recorded = new Set(steps.filter(({ old }) => old).map(nameOf));
  const added = new Map([...wanted].filter(([name]) => !recorded.has(name)));
  return context.ownership.claimAndWrite([...wanted.keys()], async () => {
    await refuseRivals(added, "Give it another ID, as with the pack's job_name variable", context);
    return work();
  });
}

/** Refuses the whole pack if a job is in the way of one of its new ones, so that it is not half deployed. */
export async function assertNewJobsMayBeWritten(steps: Step[]): Promise<void> {
  await forEachJob(
    steps.filter(({ old }) => !old),
    async (step) => {
      const { address, meta, context } = step;
      const handle = new JobHandle(context.client, address);
      const live = await handle.find();
      if (!live || live.Stop) return;
      const deployment = live.Meta?.[DEPLOYMENT_KEY];
      if (deployment !== undefined && deployment !== meta[DEPLOYMENT_KEY]) {
        // The stack's stamp cannot tell two deployments of one pack apart, and both may use the pack's default job IDs.
        const what = `the job "${live.ID}" of the deployment "${deployment}"`;
        await context.ownership.assertMayOverwrite([{ names: [nameOf(step)] }], () => ({ what, importId: deployment }));
      } else if (!context.isPreview) {
        // In a preview, the job's own plan gives this warning.
        await assertMayOverwrite(handle, { live, isAsWanted: true }, context);
      }
    },
  );
}

import type { LiveJob } from "./api.ts";
import type { JobState, Learned } from "./fields.ts";
import type { JobHandle } from "./handle.ts";
import { summarize } from "./summary.ts";

export const identityOf = ({ name, namespace, region }: Partial<JobState>): string =>
  JSON.stringify(["job", region, namespace, name]);

export async function outputsOf(live: LiveJob, handle: JobHandle, options: Partial<JobState>): Promise<Learned> {
  const allocations = options.readAllocationIds ? await handle.allocations().catch(() => []) : [];
  return {
    ...summarize(live),
    name: live.ID,
    namespace: live.Namespace,
    modifyIndex: String(live.JobModifyIndex),
    allocationIds: allocations.map(({ ID }) => ID),
  };
}

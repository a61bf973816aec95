import { leavesOf } from "../../model/secret-texts.ts";
import type { LiveJob } from "./api.ts";
import { endpointsOf } from "./endpoints.ts";
import type { JobContext, JobState, Learned } from "./fields.ts";
import type { JobHandle } from "./handle.ts";
import type { JobMask } from "./mask/job-mask.ts";
import { summarize } from "./summary.ts";

export const identityOf = ({ name, namespace, region }: Partial<JobState>): string =>
  JSON.stringify(["job", region, namespace, name]);

export const nameAt = ({ id, namespace, region }: JobHandle["address"], client: JobHandle["client"]): string =>
  identityOf({ name: id, namespace, region: region ?? client.region });

export const nameOf = ({ ID, Namespace, Region }: LiveJob): string =>
  identityOf({ name: ID, namespace: Namespace, region: Region });

/** The outputs that the job itself gives. */
export const summaryOf = (live: LiveJob): Learned => ({
  ...summarize(live),
  name: live.ID,
  namespace: live.Namespace,
  modifyIndex: String(live.JobModifyIndex),
});

export async function outputsOf(live: LiveJob, handle: JobHandle, options: Partial<JobState>): Promise<Learned> {
  const allocations = options.readAllocationIds ? await handle.allocations().catch(() => []) : [];
  return { ...summaryOf(live), ...(await endpointsOf(handle, live)), allocationIds: allocations.map(({ ID }) => ID) };
}

/** Makes secret what the state is about to take from a live job that is not the program's, such as a reverted one. */
export function hideForeignValues(learned: Learned, mask: JobMask, { hide }: JobContext): void {
  const groups = learned.taskGroups ?? [];
  const metas = [...groups, ...groups.flatMap(({ tasks }) => tasks ?? [])].map(({ meta }) => meta);
  const targets = learned.constraints
    ?.filter(({ ltarget }) => !ltarget?.startsWith("${attr."))
    .map(({ rtarget }) => rtarget);
  const texts = leavesOf([metas, targets, learned.spec]).filter((text) => !/^(true|false|\d{1,5})$/.test(text));
  for (const text of new Set(texts.filter((text) => mask.hidesLive(text)))) {
    hide(text);
    // The record has the spec as JSON.
    hide(JSON.stringify(text).slice(1, -1));
  }
}

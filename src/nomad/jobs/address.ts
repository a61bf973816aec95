/** Where a job is, and which region it goes to. */
import type { NomadClient } from "../client/client.ts";
import type { Job } from "./api.ts";
import type { JobState } from "./fields.ts";
import { type Address, JobHandle } from "./handle.ts";

export const addressOf = ({ id, name, namespace, region }: JobState): Address => ({
  id: name || id,
  namespace: namespace || "default",
  region,
});

/** The job in the state, in the region that it was registered in, whichever the provider names now. */
export async function recordedJob(state: JobState, client: NomadClient): Promise<JobHandle> {
  return new JobHandle(client, { ...addressOf(state), region: await recordedRegion(state, client) });
}

/** A recorded "global" is either a real region's name, or means that the job names no region. */
export async function recordedRegion({ region }: JobState, client: NomadClient): Promise<string | undefined> {
  if (region !== "global") return region;
  const isAmbiguous = client.connection.region && client.connection.region !== region;
  return isAmbiguous && (await client.get<string[]>("/v1/regions")).includes(region) ? region : undefined;
}

export const namedRegion = ({ Region }: Job): string | undefined =>
  Region && Region !== "global" ? Region : undefined;

/** The region that the job names, unless the provider's overrules it. A change of it moves an existing job. */
export function chosenRegion(job: Job, { connection }: NomadClient): string | undefined {
  const named = namedRegion(job);
  return !connection.region || connection.region === named ? named : undefined;
}

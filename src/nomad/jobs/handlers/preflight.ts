import { refuseErrors } from "../check/index.ts";
import type { Inputs, JobContext, JobState } from "../fields.ts";
import { masked } from "../mask/masked.ts";
import { readJob } from "../read/desired.ts";

/** For a resource with several jobs, which must find an error in any of them before it writes one. */
export async function refuseBrokenJob(inputs: Inputs, old: JobState | undefined, context: JobContext): Promise<void> {
  const desired = await readJob(inputs, old, context);
  await masked(desired.mask, context, (context) => refuseErrors(desired, old, context));
}

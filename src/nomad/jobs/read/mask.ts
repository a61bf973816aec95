import type { Job } from "../api.ts";
import type { Inputs, JobContext, JobState } from "../fields.ts";
import { JobMask } from "../mask/job-mask.ts";

/** The mask for the program's job and the one in the state. `jobs` are what has been parsed of them. */
export function maskOf(context: JobContext, inputs: Inputs, old: JobState | undefined, jobs: Job[] = []): JobMask {
  return new JobMask({
    hideKnown: context.mask,
    jobspecs: [inputs.jobspec, old?.jobspec],
    inputs: [inputs, old].map((one) => [one?.spec, one?.hcl2, one?.namespace]),
    secretWords: context.secretWords,
    jobs,
    mayLiveBeSecret: old?.__applied?.hadSecrets,
  });
}

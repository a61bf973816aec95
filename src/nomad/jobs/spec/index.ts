/** Jobs as typed objects. */
import { check } from "../../../model/check.ts";
import type { Bag } from "../../../model/value.ts";
import { type JobSpec, job } from "./blocks/job.ts";
import { withoutImplied } from "./implied.ts";
import { handDown, withoutInherited } from "./inherited.ts";
import { decode, encode } from "./kinds.ts";

export type { JobSpec };

export const specField = job.describe("The job as a typed object, instead of `jobspec`.");

export const isJobSpec = (spec: unknown): spec is JobSpec =>
  check({ spec: specField.required() }, { spec }).problems.length === 0;

/** The job to send to Nomad's API: what its HCL parser makes of the same job. */
export const specToJob = (spec: JobSpec): Bag => encode(job, handDown(spec));

/** What a person would write to get this stored job. Registering it changes nothing. */
export const jobToSpec = (stored: object): JobSpec => withoutImplied(withoutInherited(decode(job, stored)));

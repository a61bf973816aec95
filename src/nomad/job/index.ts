import { getJob } from "../functions/get-job.ts";
import { getJobParser } from "../functions/get-job-parser.ts";
import { job } from "../resources/job.ts";

export const jobResources = [job];
export const jobFunctions = [getJob, getJobParser];

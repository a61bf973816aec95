import { getJob } from "../functions/get-job.ts";
import { getJobParser } from "../functions/get-job-parser.ts";
import { job } from "../resources/job.ts";
import { jobDispatch } from "../resources/job-dispatch.ts";

export const jobResources = [job, jobDispatch];
export const jobFunctions = [getJob, getJobParser];

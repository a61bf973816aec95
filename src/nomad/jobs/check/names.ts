/** The names under which other resources of a run announce what a job needs from them. */

/** An omitted job, group or task stands for all of them. */
export interface Workload {
  namespace: string;
  jobId?: string | undefined;
  group?: string | undefined;
  task?: string | undefined;
}

export const workloadPolicyName = ({ namespace, jobId, group, task }: Workload): string =>
  `policy for ${[namespace, jobId, group, task].filter(Boolean).join("\n")}`;

export const hostVolumeName = (namespace: string, name: string): string => `host volume named ${name}@${namespace}`;

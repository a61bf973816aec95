/** The variables that Nomad lets a task read with no policy, in its job's namespace. A launched job has its parent's. */
export function ownVariablePaths(jobId: string, group: string, task: string): string[] {
  const steps = ["nomad/jobs", jobId, group, task];
  return steps.map((_, last) => steps.slice(0, last + 1).join("/"));
}

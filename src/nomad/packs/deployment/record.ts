/** What the state keeps of a deployment. */
import { parseJson, stringifyJson } from "../../../model/json.ts";
import type { Inputs as JobInputs, JobState } from "../../jobs/fields.ts";
import type { Learned } from "../fields.ts";

/** The meta by which nomad-pack knows the jobs of a deployment. */
export const DEPLOYMENT_KEY = "pack.deployment_name";

/** One job as a template gave it. */
export interface RenderedJob {
  template: string;
  /** The inputs that a `Job` resource would have for this job. */
  inputs: JobInputs;
  meta: Record<string, string>;
  /** If the jobspec is made from secrets: the words in it that may come from them. */
  secretWords?: string[];
  /** What `now` gave, if the template asked. */
  time?: number;
}

export interface DeployedJob extends RenderedJob {
  /** The state that a `Job` resource would have for this job. */
  state: JobState;
  /** The job's last update failed after it was registered. */
  isUnfinished?: boolean;
}

export interface Deployment {
  /** This decides the values of the random functions, for the life of the resource. */
  seed?: string;
  /** What `now` gave the outputs template. */
  outputsTime?: number;
  jobs: DeployedJob[];
}

type Texts = [jobspec?: string, secretWords?: string[] | null];

export function deploymentIn(state: Learned | undefined): Deployment {
  const deployment = parseJson(state?.__deployment || '{ "jobs": [] }') as Deployment;
  const texts = parseJson(state?.__texts || "[]") as Texts[];
  const jobs = deployment.jobs.map((job, index) => {
    const [jobspec = "", secretWords] = texts[index] ?? [];
    return {
      ...job,
      secretWords: secretWords ?? undefined,
      inputs: { ...job.inputs, jobspec },
      state: { ...job.state, jobspec },
    };
  });
  return { seed: state?.__seed || undefined, ...deployment, jobs };
}

/** The texts are kept apart, since a failed update has little room for state and leaves out the largest outputs. */
export function recordOf(deployment: Deployment): Learned {
  const { jobs } = deployment;
  const brief = jobs.map(({ secretWords, inputs, state: { jobspec, taskGroups, constraints, ...state }, ...job }) => ({
    ...job,
    inputs: { ...inputs, jobspec: undefined },
    state: { ...state, taskGroups: taskGroups?.map(({ count }) => ({ count })) },
  }));
  return {
    jobs: jobs.map(({ template, state: { id, namespace = "", status = "", version = 0, endpoints = [] } }) => ({
      ...{ template, name: id, namespace },
      ...{ status, version, endpoints },
    })),
    createIndex: jobs.flatMap(({ state }) => (state.createIndex ? String(state.createIndex) : [])),
    __seed: deployment.seed,
    __deployment: stringifyJson({ ...deployment, jobs: brief }),
    __texts: stringifyJson(jobs.map(({ inputs, secretWords }): Texts => [inputs.jobspec, secretWords])),
  };
}

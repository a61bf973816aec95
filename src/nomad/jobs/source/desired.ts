import { ApiError } from "../../../http/errors.ts";
import { isUnavailable } from "../../../http/retry.ts";
import { stringifyJson } from "../../../model/json.ts";
import { isZero, mapValues } from "../../../model/value.ts";
import { addressOf, chosenRegion, namedRegion, recordedRegion } from "../address.ts";
import { isBatch, isParent, type Job, type Submission } from "../api.ts";
import { contentOf, digest, type Unmanaged, unmanagedOf } from "../content.ts";
import { type Inputs, type JobContext, type JobState, SOURCES } from "../fields.ts";
import { JobHandle } from "../handle.ts";
import { JobspecError } from "../hcl/diagnostics.ts";
import { evaluate, isRandom } from "../hcl/evaluate.ts";
import { Redactor } from "../redactor.ts";
import type { Goal } from "../rollout/verdict.ts";
import { type JobSpec, specToJob } from "../spec/index.ts";
import { parseJsonJob } from "./json.ts";
import { namespaceIn, parserOf } from "./parser.ts";

/** Nomad runs a job again only if it differs, so the triggers become part of it. */
const TRIGGERS_KEY = "pulumi_triggers";

/** The job that a program asks for. */
export interface DesiredJob {
  readonly job: Job;
  readonly handle: JobHandle;
  readonly unmanaged: Unmanaged;
  /** The same whenever the program means the same. */
  readonly digest: string;
  /** Its jobspec makes up values, so it never equals the live job. */
  readonly isRandom: boolean;
  readonly isTyped: boolean;
}

export const redactorOf = ({ mask }: JobContext, ...states: (Partial<Inputs> | undefined)[]): Redactor =>
  new Redactor(mask, ...states.map((state) => SOURCES.map((key) => state?.[key])));

export function goalOf({ waitFor, detach, promote, runOnce }: Inputs): Goal | undefined {
  if (promote) return "healthy";
  if (waitFor) return waitFor === "registered" ? undefined : waitFor;
  return runOnce ? "complete" : detach ? undefined : "healthy";
}

export async function desiredJob(inputs: Inputs, old: JobState | undefined, context: JobContext): Promise<DesiredJob> {
  const { job: written, recipe } = await read(inputs, old, context);
  const problems = contradictions(written, inputs);
  if (problems.length > 0) throw new JobspecError(problems);

  const namespace = inputs.namespace || written.Namespace || "default";
  const triggers = inputs.triggers !== undefined && { [TRIGGERS_KEY]: digest(inputs.triggers) };
  const job: Job = {
    ...contentOf(written),
    Namespace: namespace,
    ...(written.Stop && { Stop: true }),
    ...(triggers && { Meta: { ...written.Meta, ...triggers } }),
  };
  const unmanaged = unmanagedOf(job, inputs);
  const region = chosenRegion(job, context.client) ?? (old && (await recordedRegion(old, context.client)));
  return {
    job,
    handle: new JobHandle(context.client, { id: job.ID, namespace, region }),
    unmanaged,
    digest: digest([recipe ? [recipe, namespace, triggers] : job, unmanaged]),
    isRandom: recipe !== undefined,
    isTyped: inputs.spec !== undefined,
  };
}

export function warnOfRegion({ job, handle: { client } }: DesiredJob, { log }: JobContext): void {
  const [named, used] = [namedRegion(job), client.connection.region];
  if (named && !chosenRegion(job, client)) {
    log.warn(`The job names the region "${named}", which the provider's region or NOMAD_REGION, "${used}", overrules.`);
  }
}

/** Gives nothing where the job is wrong or the token may not ask. A cluster that cannot answer is still an error. */
export const unlessRefused = <T>(work: Promise<T>): Promise<T | undefined> =>
  work.catch((error) => {
    if (error instanceof JobspecError || (error instanceof ApiError && !isUnavailable(error))) return undefined;
    throw error;
  });

/** Whether the program now means another job than the one in the state. */
export function moveOf({ job, handle: { address, client } }: DesiredJob, old: JobState): "id" | "place" | undefined {
  const before = addressOf(old);
  const chosen = chosenRegion(job, client);
  const hasLeftRegion = chosen && before.region && chosen !== before.region;
  if (address.namespace !== before.namespace || hasLeftRegion) return "place";
  return address.id === before.id ? undefined : "id";
}

export const typedJob = (spec: JobSpec): Job => ({ ...specToJob(spec), ID: spec.id });

/** A job that differs on each reading comes with the recipe that it was made by. */
async function read(
  inputs: Inputs,
  old: JobState | undefined,
  context: JobContext,
): Promise<{ job: Job; recipe?: unknown }> {
  const { jobspec: text = "", hcl2: { vars = {}, allowFs = false } = {} } = inputs;
  if (inputs.spec) return { job: typedJob(inputs.spec) };
  if (inputs.json) return { job: parseJsonJob(text) };
  const parse = parserOf(context.client, [inputs.namespace, namespaceIn(text), old?.namespace]);
  try {
    const { job, read } = await evaluate({ text, vars, directory: allowFs ? process.cwd() : undefined }, parse);
    return { job, recipe: (await isRandom(text)) ? [text, vars, read] : undefined };
  } catch (error) {
    if (!(error instanceof JobspecError)) throw error;
    const redactor = redactorOf(context, inputs, { jobspec: Object.keys(vars).join(" ") });
    throw new JobspecError(error.problems.map((problem) => redactor.quoted(problem)));
  }
}

function contradictions(job: Job, inputs: Inputs): string[] {
  const { namespace, runOnce } = inputs;
  const problems = [
    namespace &&
      job.Namespace &&
      namespace !== job.Namespace &&
      `it names the namespace "${job.Namespace}", but the namespace input is "${namespace}"; remove one of them`,
    runOnce && (!isBatch(job) || isParent(job)) && "runOnce needs a batch job that is not periodic or parameterized",
    !runOnce &&
      goalOf(inputs) === "complete" &&
      !isBatch(job) &&
      `waitFor "complete" needs a batch job; a ${job.Type ?? "service"} job never completes`,
  ];
  return problems.flatMap((problem) => problem || []);
}

/** The user's own text, for Nomad's UI. Anyone who can read the job can read this, so secrets are left out. */
export function submissionOf(inputs: Inputs, job: Job, { isSecret }: JobContext): Submission | undefined {
  const { jobspec, json, hcl2 } = inputs;
  if (isSecret("jobspec") || isSecret("spec")) return undefined;
  if (!jobspec || json) return { Source: jobspec || stringifyJson({ Job: job }, 2), Format: "json" };
  const flags = mapValues(hcl2?.vars ?? {}, (value, name) => (isSecret("hcl2", "vars", name) ? undefined : value));
  return { Source: jobspec, Format: "hcl2", VariableFlags: isZero(flags) ? undefined : flags };
}

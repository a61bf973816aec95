import { JobspecError } from "../../../hcl/jobspec/diagnostics.ts";
import { evaluate, isRandom } from "../../../hcl/jobspec/evaluate.ts";
import { type Assignment, variablesIn } from "../../../hcl/jobspec/variables.ts";
import { ApiError } from "../../../http/errors.ts";
import { isUnavailable } from "../../../http/retry.ts";
import { isZero } from "../../../model/value.ts";
import { chosenRegion, namedRegion, recordedRegion } from "../address.ts";
import { finishes, isBatch, type Job } from "../api.ts";
import { contentOf, digest, type Unmanaged, unmanagedOf } from "../content.ts";
import type { Applied, Inputs, JobContext, JobState } from "../fields.ts";
import { JobHandle } from "../handle.ts";
import type { JobMask } from "../mask/job-mask.ts";
import { goalOf, hasNewSource } from "../options.ts";
import { type JobSpec, specToJob } from "../spec/index.ts";
import { isBareJsonJob, parseJsonJob } from "./json.ts";
import { maskOf } from "./mask.ts";
import { cached, namespaceIn, parserOf } from "./parser.ts";
import { saltFor, triggersMeta } from "./triggers.ts";

/** The job that a program asks for. */
export interface DesiredJob {
  readonly inputs: Inputs;
  readonly job: Job;
  /** What the program asked for before, if it has been edited since and that can still be read. */
  readonly previous?: DesiredJob | undefined;
  readonly mask: JobMask;
  readonly handle: JobHandle;
  readonly form: "hcl" | "json" | "spec";
  /** The jobspec is the API's JSON, which Nomad would read as it is. */
  readonly isBareJson: boolean;
  /** What a pack and `triggers` have added to the meta that the jobspec gives. */
  readonly addedMeta: Record<string, string>;
  readonly unmanaged: Unmanaged;
  /** A digest of the job and of what is left to others, which comments and layout do not change. */
  readonly digest: string;
  /** Whether the record was made for this job, whatever `preserveCounts` and `preserveResources` were then. */
  isRecordedIn(applied: Applied | undefined): boolean;
  /** The jobspec calls `uuidv4` or the like, so the job never equals the live one. */
  readonly isRandom: boolean;
  /** What the jobspec read from disk. */
  readonly files: readonly string[];
  readonly assignments: readonly Assignment[];
  /** What makes the digest of secret triggers unguessable. */
  readonly salt: string | undefined;
}

/** The Read stage. Where the program has been edited, it also reads what the state was made from. */
export async function readJob(inputs: Inputs, old: JobState | undefined, context: JobContext): Promise<DesiredJob> {
  const desired = await desiredJob(inputs, old, context);
  const isEdited = old && old.__applied?.wanted !== desired.digest && hasNewSource(inputs, old);
  const previous = isEdited ? await unlessRefused(desiredJob(old, old, context)) : undefined;
  return previous ? { ...desired, previous, mask: desired.mask.with({ jobs: [previous.job] }) } : desired;
}

async function desiredJob(inputs: Inputs, old: JobState | undefined, context: JobContext): Promise<DesiredJob> {
  const { job: written, recipe, files = [], assignments = [] } = await read(inputs, old, context);
  const problems = contradictions(written, inputs);
  if (problems.length > 0) {
    const mask = maskOf(context, inputs, old, [written]);
    throw new JobspecError(problems.map((problem) => mask.text(problem)));
  }

  const namespace = inputs.namespace || written.Namespace || "default";
  const region = chosenRegion(written, context.client) ?? (old && (await recordedRegion(old, context.client)));
  const handle = new JobHandle(context.client, { id: written.ID, namespace, region });
  const salt = await saltFor(inputs, old, handle, context);
  const meta = { ...context.extraMeta?.(written), ...triggersMeta(inputs.triggers, salt) };
  const job: Job = {
    ...contentOf(written),
    Namespace: namespace,
    ...(written.Stop && { Stop: true }),
    ...(!isZero(meta) && { Meta: { ...written.Meta, ...meta } }),
  };
  const unmanaged = unmanagedOf(job, inputs);
  const digestWith = (unmanaged: Unmanaged) =>
    digest([recipe ? [recipe, namespace, !isZero(meta) && meta] : job, unmanaged]);
  return {
    inputs,
    job,
    mask: maskOf(context, inputs, old, [job]),
    handle,
    form: inputs.spec ? "spec" : inputs.json ? "json" : "hcl",
    isBareJson: !inputs.spec && inputs.json && isBareJsonJob(inputs.jobspec ?? ""),
    addedMeta: meta,
    unmanaged,
    digest: digestWith(unmanaged),
    isRecordedIn: (applied) =>
      [false, true].some(
        (resources) => digestWith({ floating: applied?.floating ?? [], resources }) === applied?.wanted,
      ),
    isRandom: recipe !== undefined,
    files,
    assignments,
    salt,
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

export const typedJob = (spec: JobSpec): Job => ({ ...specToJob(spec), ID: spec.id });

interface Written {
  job: Job;
  /** Everything that the job is made from, if it differs on each reading. */
  recipe?: unknown;
  files?: string[];
  assignments?: readonly Assignment[];
}

async function read(inputs: Inputs, old: JobState | undefined, context: JobContext): Promise<Written> {
  const { jobspec: text = "", hcl2: { vars = {}, varFiles = [], allowFs = false } = {} } = inputs;
  if (inputs.spec) return { job: typedJob(inputs.spec) };
  if (inputs.json) return { job: parseJsonJob(text) };
  const parse = parserOf(context.client, [inputs.namespace, namespaceIn(text), old?.namespace]);
  try {
    const fileVariables = await variablesIn(varFiles);
    const filesystem = allowFs ? (await import("./files.ts")).filesystemIn(process.cwd()) : undefined;
    const { job, read, assignments } = await evaluate(
      { text, vars, fileVariables, filesystem },
      cached(context.client, parse),
    );
    const recipe = (await isRandom(text)) ? [text, vars, read, ...varFiles] : undefined;
    return { job, recipe, files: read, assignments };
  } catch (error) {
    if (!(error instanceof JobspecError)) throw error;
    const mask = maskOf(context, inputs, old);
    throw new JobspecError(error.problems.map((problem) => mask.refusal(problem)));
  }
}

function contradictions(job: Job, inputs: Inputs): string[] {
  const { namespace, runOnce } = inputs;
  const problems = [
    namespace &&
      job.Namespace &&
      namespace !== job.Namespace &&
      `it names the namespace "${job.Namespace}", but the namespace input is "${namespace}"; remove one of them`,
    runOnce && !finishes(job) && "runOnce needs a batch job that is not periodic or parameterized",
    !runOnce &&
      goalOf(inputs) === "complete" &&
      !isBatch(job) &&
      `waitFor "complete" needs a batch job; a ${job.Type ?? "service"} job never completes`,
  ];
  return problems.flatMap((problem) => problem || []);
}

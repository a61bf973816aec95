import type { ResourceContext, WriteContext } from "../../model/context.ts";
import type { Change } from "../../model/diff.ts";
import type { Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import { adopt } from "../../model/ownership.ts";
import type { Live, State } from "../../model/resource.ts";
import type { NomadClient } from "../client/client.ts";
import type { Job } from "./api.ts";
import { endpointFields } from "./endpoints.ts";
import { jobspecProblem, varFileProblem } from "./read/problems.ts";
import { specField } from "./spec/index.ts";
import { summary } from "./summary.ts";

const option = (description: string, fallback = false) => f.boolean(description).default(fallback);
const WORKLOAD_IDENTITY = "Nomad now gives tasks their own identities, and no longer takes a token with a job";

export const inputs = {
  jobspec: f
    .string("The job as HCL text, or as the API's JSON with `json`.")
    .validate(jobspecProblem)
    .fileEnding(".nomad.hcl"),
  spec: specField.addition(),
  json: option("`jobspec` is the API's JSON, with or without the `Job` wrapper."),
  hcl2: f.object("How an HCL `jobspec` is evaluated.", {
    vars: f.stringMap("Values for the jobspec's variables, with the meaning of the Nomad CLI's `-var`."),
    varFiles: f
      .list(
        "The texts of variable files, in HCL or JSON. As with `-var-file`, a later file wins, and `vars` win over all.",
        f.string().validate(varFileProblem),
      )
      .addition(),
    allowFs: option("Lets the jobspec call `file` and the like, with paths relative to the program's directory."),
    enabled: f.boolean().assumed(true).legacy("HCL2 is the only syntax"),
  }),
  namespace: f
    .string("The namespace, for a job that does not name one itself.")
    .whenGiven()
    .addition()
    .refersTo("Namespace", "name"),

  detach: option('Returns once the job is registered. `false` is the same as `waitFor: "healthy"`.', true),
  waitFor: f
    .enumeration(
      "What a create or update waits for: the registration, a healthy deployment, healthy canaries, or the " +
        "successful end of a batch job. It takes precedence over `detach`.",
      ["registered", "healthy", "canaries", "complete"],
    )
    .addition(),
  promote: option("Promotes the canaries once they are healthy, and waits for the rest of the deployment.").addition(),
  failFast: f
    .boolean(
      "Ends a wait at the first unhealthy allocation, and fails the deployment, where Nomad would go on trying until " +
        "its `progress_deadline`. The default is the provider's `failFast`.",
    )
    .keepsZero()
    .addition(),
  preflight: f
    .boolean(
      "Checks a new or changed job for mistakes that Nomad would find only when a task starts. The default is the " +
        "provider's `preflight`.",
    )
    .keepsZero()
    .addition(),
  runOnce: option(
    "Runs a batch job to completion once for each value of `triggers`, whatever else changes.",
  ).addition(),
  triggers: f.any("Any value. When it changes, the job runs again or is rolled out again.").addition(),
  rerunIfDead: f.boolean(
    "Registers the job again when a refresh has found it dead. If it is left out, a job with `waitFor` set to " +
      "`healthy` or `canaries` is started again when it was stopped.",
  ),

  preserveCounts: option("Keeps the counts that existing groups have on the cluster."),
  preserveResources: option("Keeps the resources that existing tasks have on the cluster.").addition(),
  policyOverride: option("Overrides soft-mandatory Sentinel policies."),
  adopt,

  deregisterOnDestroy: option("Stops the job when the resource is deleted.", true),
  deregisterOnIdChange: option("Stops the old job when the job's ID changes. Otherwise it is left running.", true),
  purgeOnDestroy: option("Also erases the job and its history when the resource is deleted."),
  stopChildren: option(
    "Also stops the jobs that a periodic or parameterized job launched, when it is deleted.",
  ).addition(),

  readAllocationIds: option("Fills in `allocationIds`.").deprecated("use getAllocations"),
  hcl1: f.boolean().legacy("Nomad has dropped HCL1, so the jobspec is read as HCL2"),
  consulToken: f.string().secret().legacy(WORKLOAD_IDENTITY),
  vaultToken: f.string().secret().legacy(WORKLOAD_IDENTITY),
};

/** The inputs whose values end up in the job. */
const CONTENT = ["jobspec", "spec", "json", "hcl2", "namespace"] as const;
/** The inputs that say what the job is. The others say how it is handled. */
const SOURCES = [...CONTENT, "triggers"];

export const isSource = ({ path: [key] }: Change): boolean => SOURCES.some((source) => source === key);

/** What was last applied. State written by the bridged provider has none. */
const applied = f.object("", {
  /** A digest of the job that the program asked for. */
  wanted: f.string().required(),
  /** A digest of the job as Nomad stored it, and the index at which the live job was last known to match. */
  stored: f.string().required(),
  index: f.integer().required(),
  /** The groups whose count was left to others. */
  floating: f.stringList("").required(),
  /** A digest of the files that the jobspec read. */
  files: f.string(),
  /** For a typed job, the stored job as a spec. */
  snapshot: f.string(),
  /** The program itself asked for the job to be stopped, as a job in JSON can. */
  isStopped: f.boolean(),
  /** A refresh found that the live job differs from what was applied. */
  hasDrifted: f.boolean(),
  /** Some version of the job had secrets, or was someone else's. A revert can bring its values back. */
  hadSecrets: f.boolean(),
  /** The salt of secret triggers. */
  salt: f.string(),
});

export const outputs = {
  ...summary,
  ...endpointFields,
  jobspec: f.string("The jobspec that was applied; empty for a typed job."),
  name: f.string("The job's ID."),
  namespace: f.string("The namespace that holds the job.").computed(),
  modifyIndex: f.string("The Raft index at which the job's specification last changed."),
  datacenters: summary.datacenters.derivedFrom(...CONTENT),
  constraints: summary.constraints.derivedFrom(...CONTENT),
  periodicConfigs: summary.periodicConfigs.derivedFrom(...CONTENT),
  taskGroups: summary.taskGroups.derivedFrom(...CONTENT),
  deploymentId: f.string("The deployment that was last waited for."),
  deploymentStatus: f.string("The status of that deployment."),
  allocationIds: f.stringList("The job's allocations, with `readAllocationIds`.").deprecated("use getAllocations"),
  /** The Raft index at which this resource last wrote or imported the job. A later stamp is a takeover. */
  __ownedAt: f.integer().internal(),
  __applied: applied.internal().derivedFrom(...SOURCES),
};

export type Inputs = Values<typeof inputs>;
export type JobState = State<typeof inputs, typeof outputs>;
export type Learned = Live<typeof inputs, typeof outputs>;
export type Applied = NonNullable<JobState["__applied"]>;
/** The additions are for a pack, which labels each of its jobs, and knows which words in a jobspec come from secrets. */
export type JobContext = ResourceContext<NomadClient, Inputs> & {
  /** The jobspec is what a template gave, so its lines are not those of any file. */
  isRendered?: true;
  extraMeta?(job: Job): Record<string, string>;
  secretWords?: readonly string[];
};
export type JobWriteContext = WriteContext<NomadClient, Inputs, Learned> & JobContext & { old: JobState | undefined };

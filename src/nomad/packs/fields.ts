import type { ResourceContext, WriteContext } from "../../model/context.ts";
import type { Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import type { Live, State } from "../../model/resource.ts";
import type { NomadClient } from "../client/client.ts";
import { inputs as job, outputs as jobOutputs } from "../jobs/fields.ts";

const varFileProblem = (path: string) =>
  /\n.|\s=|=[\s"[{]|^\s*\{|^[\w.-]+=[\w.]*$/s.test(path.trim()) && !/^[^\n]*\.(hcl|json)$/.test(path)
    ? "looks like the text of a variable file, as a Job takes it; a Pack takes the file's path"
    : undefined;

/** The inputs that say what a pack renders to. */
export const renderInputs = {
  source: f
    .string("A folder, starting from the program's directory, or the URL of a git repository.")
    .required()
    .validate((source) => (source.trim() === "" ? "must not be empty" : undefined)),
  path: f.string("The pack's folder inside the source, such as `packs/redis` in a registry."),
  ref: f.string("A branch, tag or commit of the repository. Without it, the default branch is taken."),
  vars: f
    .map("Values for the pack's variables. Those of a dependency go under its name or alias.", f.any())
    .keepsZero(),
  varFiles: f.list(
    "The paths of variable files in HCL or JSON. A later one wins over an earlier one, and `vars` over all.",
    f.string().validate(varFileProblem),
  ),
  allowUnsetVars: f.boolean("Renders a variable that has neither a value nor a default as nil.").default(false),
  parserV1: f.boolean("The templates use the older syntax, such as `[[ .my.count ]]`.").default(false),
  allowEnv: f.stringList("The environment variables that the templates may read."),
  allowPaths: f.stringList("The files and folders outside the source and the project that the pack may read."),
};

export type RenderInputs = Values<typeof renderInputs>;

export const packFields = {
  name: f.string("The pack's name, from its `metadata.hcl`."),
  version: f.string("The pack's version, from its `metadata.hcl`."),
  commit: f.string("The commit that was rendered; empty for a folder."),
  outputs: f.string("The text of the pack's `outputs.tpl`.").derivedFrom("vars"),
};

/** The inputs that each job is given, as a `Job` resource would be. */
export const jobOptions = {
  namespace: f.string("The namespace of the jobs that do not name one themselves.").refersTo("Namespace", "name"),
  waitFor: job.waitFor.describe(
    "What a create or update waits for, as for a `Job`. With `complete`, the jobs that are not batch jobs must be healthy.",
  ),
  detach: job.detach,
  promote: job.promote,
  failFast: job.failFast,
  preflight: job.preflight,
  triggers: job.triggers,
  rerunIfDead: job.rerunIfDead,
  preserveCounts: job.preserveCounts,
  preserveResources: job.preserveResources,
  policyOverride: job.policyOverride,
  deregisterOnDestroy: job.deregisterOnDestroy,
  purgeOnDestroy: job.purgeOnDestroy,
  stopChildren: job.stopChildren,
};

export const inputs = {
  ...renderInputs,
  name: f
    .string("The deployment's name, which `nomad-pack status` shows. The default is the resource's name.")
    .computed(),
  ...jobOptions,
};

/** The record is secret, as rendered jobspecs can be. As a derived output, its words are not masked in messages. */
const record = f.string().internal().secret().derivedFrom("vars");

export const outputs = {
  packName: packFields.name,
  packVersion: packFields.version,
  commit: packFields.commit,
  outputs: packFields.outputs,
  jobs: f.objectList("The pack's jobs, those of its dependencies first.", {
    template: f.string("The path of the job's template.").required(),
    name: jobOutputs.name.required(),
    namespace: f.string("The namespace that holds the job.").required(),
    status: jobOutputs.status.required(),
    version: jobOutputs.version.required(),
    endpoints: jobOutputs.endpoints.required(),
  }),
  /** See `deployment/record.ts`. */
  __deployment: record,
  __texts: record,
  __seed: record,
};

export type Inputs = Values<typeof inputs>;
export type PackState = State<typeof inputs, typeof outputs>;
export type Learned = Live<typeof inputs, typeof outputs>;
export type PackContext = ResourceContext<NomadClient, Inputs>;
export type PackWriteContext = WriteContext<NomadClient, Inputs, Learned> & { old: PackState | undefined };

/** The source that Nomad stores with a job. Its UI shows it, and its Start button registers it again. */
import { withJobMeta } from "../../../hcl/jobspec/meta.ts";
import { stringifyJson } from "../../../model/json.ts";
import { isZero, mapValues } from "../../../model/value.ts";
import type { Job, Submission } from "../api.ts";
import type { JobContext } from "../fields.ts";
import type { DesiredJob } from "../read/desired.ts";

/** Nomad's default `job_max_source_size`. Past it, Nomad keeps the source of the version before. */
const MAX_BYTES = 1_000_000;
const HOW_TO_START = 'To start the job, use "nomad job start" or "pulumi up".';

/**
 * Anyone who may read the job may read its source, so secrets are left out. A source that is not whole is made to fail,
 * so that it never starts the wrong job. The stamp is a comment among the variables, which leaves the text as it is.
 */
export async function submissionOf(desired: DesiredJob, stamp: string, context: JobContext): Promise<Submission> {
  const isSecret = context.isSecret("jobspec") || context.isSecret("spec");
  const source = desired.form === "hcl" ? await asHcl(desired, context) : asJson(desired);
  const bytes = Buffer.byteLength(
    [stamp, source.Source, source.Variables, stringifyJson(source.VariableFlags ?? {})].join("\n"),
  );
  const kept =
    isSecret || bytes > MAX_BYTES
      ? placeholder(desired.job, isSecret ? "it holds secrets" : "it is too large")
      : source;
  return { ...kept, Variables: `${stamp}\n${kept.Variables ?? ""}` };
}

async function asHcl(desired: DesiredJob, { isSecret }: JobContext): Promise<Submission> {
  const { assignments, files, addedMeta } = desired;
  const { jobspec = "", hcl2 } = desired.inputs;
  const shown = assignments.filter(
    ({ name, file }) => !(file === undefined ? isSecret("hcl2", "vars", name) : isSecret("hcl2", "varFiles", file)),
  );
  const lacksSecrets = shown.length < assignments.length;
  // Nomad 1.11.3 URL-decodes a stored flag at each read, so these values go into the variable file instead.
  const flags = mapValues(hcl2?.vars ?? {}, (value, name) =>
    isSecret("hcl2", "vars", name) || /[%+]/.test(value) ? undefined : value,
  );
  const file = shown.filter(({ name }) => !Object.hasOwn(flags, name)).map(({ text }) => `${text}\n`);
  // This line is not HCL, so Nomad refuses it. Without it, a default or a `try` would stand in for what is missing.
  const refusal = `Pulumi left out ${lacksSecrets ? "secret variables" : "the files that this job reads"}. ${HOW_TO_START}\n`;
  const isWhole = !lacksSecrets && files.length === 0;
  const Source = isWhole && !isZero(addedMeta) ? await withJobMeta(jobspec, addedMeta) : jobspec;
  if (Source === undefined) return asJson(desired);
  return {
    Source,
    Format: "hcl2",
    VariableFlags: isZero(flags) ? undefined : flags,
    Variables: file.join("") + (isWhole ? "" : refusal),
  };
}

/** The Start button reads the JSON as a job, so it must have no `Job` wrapper, and all that other inputs add. */
function asJson({ job, isBareJson, addedMeta, inputs: { jobspec, namespace } }: DesiredJob): Submission {
  const isWhole = jobspec && isBareJson && !namespace && isZero(addedMeta);
  return { Source: isWhole ? jobspec : stringifyJson(job, 2), Format: "json" };
}

/** Nomad refuses this as a job. `nomad job start` needs only the scaling policies from it, to turn them on again. */
function placeholder({ TaskGroups }: Job, reason: string): Submission {
  const source = {
    "//": `Pulumi left out the source, because ${reason}. ${HOW_TO_START}`,
    TaskGroups: TaskGroups?.filter(({ Scaling }) => Scaling).map(({ Name, Scaling }) => ({
      Name,
      Scaling: { Enabled: Scaling?.Enabled ?? true },
    })),
  };
  return { Source: stringifyJson(source, 2), Format: "json" };
}

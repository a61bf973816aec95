/** Decides whether the program can have a job's own text, as Terraform's state holds it. */
import { type Bag, mapValues } from "../../../model/value.ts";
import { editsOf, planIfAllowed, revisionOf } from "../../../nomad/jobs/compare/revision.ts";
import { type Inputs, isSource, type JobContext, type JobState } from "../../../nomad/jobs/fields.ts";
import { readJob } from "../../../nomad/jobs/read/desired.ts";
import { ResourceCall } from "../../../plugin/resource/call.ts";
import { containsSecret, reveal, Secret } from "../../../plugin/secrets.ts";
import { reasonOf } from "../../provider.ts";
import type { Importable } from "../object.ts";
import type { Reader } from "../reader.ts";
import type { Outcome } from "./outcome.ts";
import { JOB_SOURCE } from "./types.ts";

/** `declared` has the state's inputs in their shortest form, with their secret marks. */
export async function withOwnText(job: Importable, declared: Bag, reader: Reader): Promise<Outcome> {
  const { namespace, ...options } = mapValues(job.inputs, (value, key) =>
    JOB_SOURCE.includes(key) ? undefined : value,
  );
  const source = mapValues(declared, (value, key) => (JOB_SOURCE.includes(key) ? value : undefined));
  const own = { ...source, ...options };
  // The published SDKs have no namespace input, so it is given only where the text does not say it.
  const placed = { ...own, namespace: job.outputs.namespace };
  for (const inputs of job.outputs.namespace === "default" ? [own] : [own, placed]) {
    const changes = await reader.changes(job, inputs);
    if (!changes.some(isSource)) return { inputs, differences: [], warnings: changes.length > 0 ? [STARTS_AGAIN] : [] };
  }

  // The secrets of Terraform's text may be anywhere in the cluster's text.
  const outcome = containsSecret(source)
    ? { inputs: { ...job.inputs, jobspec: new Secret(reveal(job.inputs.jobspec)) }, whollySecret: ["jobspec"] }
    : { inputs: job.inputs };
  return editedFields(job, placed, reader).then(
    (differences) => ({ ...outcome, differences, warnings: [] }),
    (error) => ({ ...outcome, differences: [], warnings: [`${NOT_ITS_TEXT}: ${reasonOf(error)}`] }),
  );
}

const STARTS_AGAIN = "it is dead, and the first `pulumi up` registers it again, as Terraform's next apply would";
const NOT_ITS_TEXT = "the program has the job as Nomad holds it, since Terraform's text cannot be read here";

function editedFields(job: Importable, inputs: Bag, reader: Reader): Promise<string[]> {
  return ResourceCall.run(reader.provider.session, "compare", reader.request(job, inputs), async (call) => {
    // The plugin has erased the types of the job's fields and of its client.
    const { wanted, old, context } = call as unknown as { wanted: Inputs; old: JobState; context: JobContext };
    const desired = await readJob(wanted, old, context);
    const revision = revisionOf(desired, await desired.handle.find());
    const edits = editsOf(revision, await planIfAllowed(revision)) ?? [];
    const fields = edits.map(({ place, field }) => [place, field].filter(Boolean).join(" "));
    return fields.length > 0 ? [...new Set(fields)] : ["jobspec"];
  });
}

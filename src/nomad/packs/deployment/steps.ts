/** Pairs the rendered jobs with the deployed ones. A job is known by its ID, so its template can be renamed. */

import { JobspecError } from "../../../hcl/jobspec/diagnostics.ts";
import type { Change } from "../../../model/diff.ts";
import { canonicalJson } from "../../../model/json.ts";
import type { Bag } from "../../../model/value.ts";
import { isBatch } from "../../jobs/api.ts";
import { moveOf } from "../../jobs/compare/move.ts";
import type { JobContext } from "../../jobs/fields.ts";
import type { Address } from "../../jobs/handle.ts";
import { diffJob } from "../../jobs/handlers/diff.ts";
import { readJob } from "../../jobs/read/desired.ts";
import type { PackContext } from "../fields.ts";
import { forEachJob, jobContextOf } from "./job-context.ts";
import type { DeployedJob, RenderedJob } from "./record.ts";

export interface Step extends RenderedJob {
  old: DeployedJob | undefined;
  address: Address;
  context: JobContext;
  /** The job is new, or a `Job` resource would be updated. */
  isDue: boolean;
}

export async function stepsOf(rendered: RenderedJob[], deployed: DeployedJob[], context: PackContext) {
  const steps = await forEachJob(rendered, async (job): Promise<Step> => {
    const { old, address, isBatchJob } = await identify(job, deployed, context);
    const inputs =
      job.inputs.waitFor === "complete" && !isBatchJob ? { ...job.inputs, waitFor: "healthy" as const } : job.inputs;
    const step = { ...job, inputs, old, address, context: jobContextOf(context, job, old) };
    return { ...step, isDue: await isDue(step) };
  });
  for (const [first, second] of Map.groupBy(steps, ({ old, address }) => old ?? canonicalJson(address)).values()) {
    if (first && second)
      throw new Error(`${first.template} and ${second.template} both give the job "${first.address.id}"`);
  }
  return { steps, removed: deployed.filter((job) => !steps.some(({ old }) => old === job)) };
}

/** Only a jobspec that has changed needs a request. */
async function identify(job: RenderedJob, deployed: DeployedJob[], context: PackContext) {
  const { jobspec, namespace } = job.inputs;
  const same = deployed.find(({ inputs }) => inputs.jobspec === jobspec && inputs.namespace === namespace);
  if (same) {
    const { id, type, namespace = "default", region } = same.state;
    return { old: same, address: { id, namespace, region }, isBatchJob: isBatch({ ID: id, Type: type }) };
  }
  const desired = await readJob(
    { ...job.inputs, waitFor: undefined },
    undefined,
    jobContextOf(context, job, undefined),
  ).catch(rewordedForPack);
  const old = deployed.find(({ state }) => !moveOf(desired, state));
  return { old, address: desired.handle.address, isBatchJob: isBatch(desired.job) };
}

/** Rewords a job's error for a pack: its lines are those of the rendered text, and a pack has no `hcl2`. */
function rewordedForPack(error: unknown): never {
  if (!(error instanceof JobspecError)) throw error;
  const message = error.message.replaceAll("Set hcl2.allowFs to allow it.", "A template can use fileContents instead.");
  throw new Error(`as it is rendered (getPack shows the text), ${message}`);
}

async function isDue({ inputs, meta, old, context }: Omit<Step, "isDue">): Promise<boolean> {
  if (!old) return true;
  const [now, before]: Bag[] = [
    { ...inputs, jobspec: [inputs.jobspec, meta] },
    { ...old.inputs, jobspec: [old.inputs.jobspec, old.meta] },
  ];
  const changes = Object.keys({ ...now, ...before })
    .filter((key) => canonicalJson(now?.[key]) !== canonicalJson(before?.[key]))
    .map((key): Change => ({ path: [key], kind: "update", replaces: false }));
  return (await diffJob(inputs, old.state, { ...context, changes })).changes.length > 0;
}

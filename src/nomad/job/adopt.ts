import { isRefusal } from "../../http/errors.ts";
import { stringifyJson } from "../../model/json.ts";
import { isZero } from "../../model/value.ts";
import type { LiveJob } from "./api.ts";
import { contentOf } from "./content.ts";
import type { JobContext, JobState, Learned } from "./fields.ts";
import { JobHandle } from "./handle.ts";
import { JobspecError } from "./hcl/diagnostics.ts";
import { flagsOf } from "./hcl/variables.ts";
import { addressOf, intentOf } from "./intent.ts";
import { jsonJobProblem } from "./json.ts";
import { appliedAs, Revision } from "./revision.ts";
import { outputsOf } from "./state.ts";

/** Imports a job: as the text that it was submitted as, if that still gives the live job, and otherwise as JSON. */
export async function adoptJob(known: JobState, context: JobContext): Promise<Learned | undefined> {
  const handle = new JobHandle(context.client, addressOf(known));
  const live = await handle.find();
  if (!live) return undefined;
  const outputs = await outputsOf(live, handle, known);
  const state = { ...known, ...outputs };
  const source = (await submitted(live, handle, state, context)) ?? {
    jobspec: `${stringifyJson({ Job: contentOf(live) }, 2)}\n`,
    json: true,
  };
  const intent = await intentOf({ ...state, ...source }, state, context);
  return { ...outputs, ...source, __applied: { ...appliedAs(live, intent), isImported: true } };
}

/** A version that was made without a submission inherits the one before, so the text has to be tested. */
async function submitted(live: LiveJob, handle: JobHandle, state: JobState, context: JobContext) {
  const { Source, Format, VariableFlags, Variables = "" } = (await handle.submission(live)) ?? {};
  if (!Source || (Format === "json" && jsonJobProblem(Source))) return undefined;
  try {
    const vars = { ...(await flagsOf(Variables)), ...VariableFlags };
    const hcl2 = isZero(vars) ? undefined : { vars, allowFs: false };
    const source: Learned = Format === "json" ? { jobspec: Source, json: true } : { jobspec: Source, hcl2 };
    const inputs = { ...state, ...source };
    const intent = await intentOf(inputs, state, context);
    if (intent.job.ID !== live.ID) return undefined;
    return (await (await Revision.of(intent, inputs, undefined, context, live)).differs()) ? undefined : source;
  } catch (error) {
    const isUnusable = error instanceof JobspecError || error instanceof SyntaxError;
    if (isUnusable || [400, 403, 500].some((status) => isRefusal(error, status))) return undefined;
    throw error;
  }
}

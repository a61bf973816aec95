import { flagsOf } from "../../../hcl/jobspec/variables.ts";
import { stringifyJson } from "../../../model/json.ts";
import { isZero } from "../../../model/value.ts";
import { recordedJob } from "../address.ts";
import type { LiveJob } from "../api.ts";
import { appliedAs } from "../applied.ts";
import { differenceOf } from "../compare/difference.ts";
import { revisionOf } from "../compare/revision.ts";
import { contentOf } from "../content.ts";
import type { JobContext, JobState, Learned } from "../fields.ts";
import type { JobHandle } from "../handle.ts";
import { stampOn, withoutStamp } from "../ownership/stamp.ts";
import { readJob, typedJob, unlessRefused } from "../read/desired.ts";
import { jsonJobProblem } from "../read/json.ts";
import { jobspecProblem } from "../read/problems.ts";
import { specOf } from "../snapshot.ts";
import { type JobSpec, withTypedDrivers } from "../spec/index.ts";
import { outputsOf } from "../state.ts";

/** Imports a job: typed if asked, else as the text that it was submitted as if that still matches, else as JSON. */
export async function importJob(known: JobState, asSpec: boolean, context: JobContext): Promise<Learned | undefined> {
  const handle = await recordedJob(known, context.client);
  const live = await handle.find();
  if (!live) return undefined;
  const outputs = await outputsOf(live, handle, known);
  const state = { ...known, ...outputs };
  const typed = () => specOf(live, { floating: [], resources: false });
  const source = asSpec
    ? { spec: withTypedDrivers(typed()) }
    : ((await submitted(live, handle, state, context)) ?? asJson(typed()));
  const imported = { ...state, ...source };
  const desired = await readJob(imported, imported, context);
  const __ownedAt = Math.max(live.JobModifyIndex, (await stampOn(handle, live))?.since ?? 0);
  return { ...outputs, ...source, __applied: appliedAs(live, desired), __ownedAt };
}

/** The JSON is made from a spec, because Nomad 1.11.3 repeats some of its own constraints on each registration. */
const asJson = (spec: JobSpec): Learned => ({
  jobspec: `${stringifyJson({ Job: contentOf(typedJob(spec)) }, 2)}\n`,
  json: true,
});

/** A version that was registered without a submission inherits the one before, so the text has to be checked. */
async function submitted(live: LiveJob, handle: JobHandle, state: JobState, context: JobContext) {
  const { Source: jobspec, Format, VariableFlags, Variables = "" } = (await handle.submission(live)) ?? {};
  const json = Format === "json";
  if (!jobspec || (json ? jsonJobProblem(jobspec) : jobspecProblem(jobspec))) return undefined;
  const vars = { ...(await flagsOf(withoutStamp(Variables)).catch(() => undefined)), ...VariableFlags };
  const source: Learned = { jobspec, json, hcl2: json || isZero(vars) ? undefined : { vars, allowFs: false } };

  const inputs = { ...state, ...source };
  const desired = await unlessRefused(readJob(inputs, inputs, context));
  if (desired?.job.ID !== live.ID) return undefined;
  const difference = await unlessRefused(differenceOf(revisionOf(desired, live)));
  return difference?.differs === false ? source : undefined;
}

import { stringifyJson } from "../../../model/json.ts";
import { isZero } from "../../../model/value.ts";
import type { LiveJob } from "../api.ts";
import { appliedAs } from "../changes/applied.ts";
import { Revision } from "../changes/revision.ts";
import { specOf } from "../changes/spec-drift.ts";
import { contentOf, groupIn, mapGroups } from "../content.ts";
import type { JobContext, JobState, Learned } from "../fields.ts";
import { JobHandle } from "../handle.ts";
import { flagsOf } from "../hcl/variables.ts";
import { addressOf, ifUsable, intentOf, typedJob } from "../source/intent.ts";
import { jsonJobProblem } from "../source/json.ts";
import { jobspecProblem } from "../source/problems.ts";
import { jobToSpec } from "../spec/index.ts";
import { outputsOf } from "../state.ts";

/** Imports a job: typed if asked, else as the text that it was submitted as if that still holds, else as JSON. */
export async function importJob(known: JobState, asSpec: boolean, context: JobContext): Promise<Learned | undefined> {
  const handle = new JobHandle(context.client, addressOf(known));
  const live = await handle.find();
  if (!live) return undefined;
  const outputs = await outputsOf(live, handle, known);
  const state = { ...known, ...outputs };
  const source = asSpec
    ? { spec: specOf(live, { floating: [], resources: false }) }
    : ((await submitted(live, handle, state, context)) ?? asJson(live));
  const intent = await intentOf({ ...state, ...source }, state, context);
  return { ...outputs, ...source, __applied: appliedAs(live, intent) };
}

/** Nomad appends some of its own constraints on each registration, even when they are there, so those come off. */
function asJson(live: LiveJob): Learned {
  const written = typedJob(jobToSpec(live));
  const job = mapGroups(live, (group) => ({ ...group, Constraints: groupIn(written, group.Name)?.Constraints }));
  return { jobspec: `${stringifyJson({ Job: contentOf(job) }, 2)}\n`, json: true };
}

/** A version that was made without a submission inherits the one before, so the text has to be tested. */
async function submitted(live: LiveJob, handle: JobHandle, state: JobState, context: JobContext) {
  const { Source: jobspec, Format, VariableFlags, Variables = "" } = (await handle.submission(live)) ?? {};
  const json = Format === "json";
  if (!jobspec || (json ? jsonJobProblem(jobspec) : jobspecProblem(jobspec))) return undefined;
  const vars = { ...(await flagsOf(Variables).catch(() => undefined)), ...VariableFlags };
  const source: Learned = { jobspec, json, hcl2: json || isZero(vars) ? undefined : { vars, allowFs: false } };

  const inputs = { ...state, ...source };
  const intent = await ifUsable(intentOf(inputs, state, context));
  const differs = intent?.job.ID !== live.ID || (await ifUsable(new Revision(intent, live, inputs).differs()));
  return differs === false ? source : undefined;
}

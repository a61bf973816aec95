import { recordedJob } from "../address.ts";
import { specAsLive } from "../applied.ts";
import type { Inputs, JobContext, JobState } from "../fields.ts";
import { keepingIgnored } from "../snapshot.ts";

/** The engine fills an ignored path of `spec` with the recorded value, but the cluster's may be newer. */
export async function withIgnoredAsLive(
  inputs: Inputs,
  old: JobState | undefined,
  context: JobContext,
): Promise<Inputs> {
  const ignored = context.ignored.filter(([key]) => key === "spec");
  if (!inputs.spec || !old || ignored.length === 0) return inputs;
  const live = await (await recordedJob(old, context.client)).find();
  const spec = live && specAsLive(live, old);
  return spec ? { ...inputs, spec: keepingIgnored(inputs.spec, spec, ignored) } : inputs;
}

import { randomUUID } from "node:crypto";
import { normalize } from "../../../model/normalize.ts";
import { nameIn } from "../../../model/urn.ts";
import { asBag, mapValues } from "../../../model/value.ts";
import { type Inputs as JobInputs, inputs as jobFields } from "../../jobs/fields.ts";
import { jobspecProblem } from "../../jobs/read/problems.ts";
import { type Inputs, jobOptions, type Learned, type PackContext, type PackState } from "../fields.ts";
import type { Rendered } from "../render.ts";
import { DEPLOYMENT_KEY, deploymentIn, type RenderedJob } from "./record.ts";

/** The deployment that a program asks for. */
export interface RenderedPack {
  jobs: RenderedJob[];
  seed: string;
  outputsTime: number | undefined;
  /** The resource's outputs that follow from the pack alone. */
  facts: Required<Pick<Learned, "name" | "packName" | "packVersion" | "commit" | "outputs">>;
  /** Another render would give other `outputs`. */
  doOutputsVary: boolean;
  warnings: string[];
}

/** What nomad-pack writes for a pack that comes from no registry. */
const LOCAL = { "pack.registry": "<<local folder>>", "pack.version": "<<none>>" };

export async function renderPack(
  inputs: Inputs,
  old: PackState | undefined,
  context: PackContext,
): Promise<RenderedPack> {
  const before = deploymentIn(old);
  const seed = before.seed ?? randomUUID();
  const { openPack } = await import("../open.ts");
  const { renderer, location } = await openPack(inputs, context, seed);
  if (renderer.templates.length === 0)
    throw new Error("the pack has no job, since no file in templates ends in .nomad.tpl");

  const { name: packName, version: packVersion } = renderer.pack.metadata.pack;
  const name = inputs.name || nameIn(context.urn);
  // A change of meta restarts every task, so the meta holds neither a path of this machine nor the commit.
  const origin = location.repository
    ? { "pack.registry": location.repository, "pack.version": location.ref || "latest" }
    : LOCAL;
  const meta = { "pack.name": packName, [DEPLOYMENT_KEY]: name, ...origin };
  const options = mapValues(jobOptions, (_, key) => asBag(inputs)[key]);

  const jobs: RenderedJob[] = [];
  for (const template of renderer.templates) {
    const last = before.jobs.find((job) => job.template === template);
    const { text, isSecret, time } = await renderWithStableTime(
      (time) => renderer.render(template, time),
      last?.inputs.jobspec,
      last?.time,
    );
    if (text.trim() === "") continue;
    const problem = jobspecProblem(text);
    if (problem) throw new Error(`what ${template} gives ${problem}`);
    const jobInputs = normalize(jobFields, { ...options, jobspec: text }) as JobInputs;
    jobs.push({
      template,
      inputs: jobInputs,
      meta,
      time,
      secretWords: isSecret ? renderer.secretWordsIn(text) : undefined,
    });
  }

  const warnings = new Set(renderer.warnings);
  const warn = (message: string) => warnings.add(message);
  const outputs = await renderWithStableTime(
    (time) => renderer.renderOutputs(warn, time),
    old?.outputs,
    before.outputsTime,
  );
  if (outputs.isSecret) context.hide(outputs.text);
  return {
    jobs,
    seed,
    outputsTime: outputs.time,
    facts: { name, packName, packVersion, commit: location.commit ?? "", outputs: outputs.text },
    doOutputsVary:
      (outputs.isRandom && !before.seed) || (outputs.time !== undefined && outputs.time !== before.outputsTime),
    warnings: [...warnings],
  };
}

/** A template's `now` keeps its recorded value, for as long as that renders the same text. */
async function renderWithStableTime(
  render: (time?: number) => Promise<Rendered>,
  lastText?: string,
  lastTime?: number,
): Promise<Rendered> {
  const rendered = await render(lastTime);
  return lastTime === undefined || rendered.time === undefined || rendered.text === lastText ? rendered : render();
}

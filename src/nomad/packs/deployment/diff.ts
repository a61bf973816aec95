import type { Change } from "../../../model/diff.ts";
import { type Inputs, type PackContext, type PackState, renderInputs } from "../fields.ts";
import { deploymentIn } from "./record.ts";
import { renderPack } from "./render.ts";
import { stepsOf } from "./steps.ts";

const change = (key: string): Change => ({ path: [key], kind: "update", replaces: false });
const isOfRender = ({ path: [key = ""] }: Change) => key in renderInputs;

/** An edit counts only if it shows in what the pack renders, so the folder of another clone is no change. */
export async function diffPack(inputs: Inputs, old: PackState, context: PackContext & { changes: Change[] }) {
  // An import has no source until the program gives one.
  if (!inputs.source) return { changes: context.changes };
  // If the pack cannot be compared, the preview or the update that follows reports why.
  const { hasChanged, hasMoved } = await compare(inputs, old, context).catch(() => ({
    hasChanged: true,
    hasMoved: false,
  }));
  const changes = context.changes.filter((one) => hasChanged || !isOfRender(one));
  if (hasChanged && changes.length === 0) changes.push(change(hasMoved ? "commit" : "source"));
  return { changes, deleteFirst: false };
}

async function compare(inputs: Inputs, old: PackState, context: PackContext) {
  const { jobs, facts } = await renderPack(inputs, old, context);
  const hasMoved = facts.commit !== old.commit;
  if (Object.entries(facts).some(([key, value]) => value !== old[key as keyof typeof facts]))
    return { hasChanged: true, hasMoved };
  const { steps, removed } = await stepsOf(jobs, deploymentIn(old).jobs, context);
  return {
    hasChanged: removed.length > 0 || steps.some(({ isDue, template, old }) => isDue || template !== old?.template),
    hasMoved,
  };
}

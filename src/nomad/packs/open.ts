import { resolve } from "node:path";
import type { Context } from "../../model/context.ts";
import type { NomadClient } from "../client/client.ts";
import { JobMask } from "../jobs/mask/job-mask.ts";
import { masked } from "../jobs/mask/masked.ts";
import type { RenderInputs } from "./fields.ts";
import { Renderer } from "./render.ts";
import { type Location, locate } from "./source.ts";

/** Finds the pack that a program names, and makes it ready to render. Import this module only on use: it is large. */
export async function openPack(
  inputs: RenderInputs,
  context: Context<NomadClient>,
  seed?: string,
): Promise<{ renderer: Renderer; location: Location }> {
  const location = await locate(inputs, context);
  const readable = [location.top, process.cwd(), ...(inputs.allowPaths ?? []).map((path) => resolve(path))];
  const vars = Object.entries(inputs.vars ?? {}).map(([name, value]) => ({
    name,
    value,
    isSecret: context.isSecret("vars", name),
  }));
  const request = { ...inputs, folder: location.folder, readable, vars, seed };
  const mask = new JobMask({ hideKnown: context.mask, inputs: inputs.vars });
  const renderer = await masked(mask, context, () => Renderer.open(request, context));
  return { renderer, location };
}

import { parseSettings } from "../../hcl/body.ts";
import { NO_SCOPE } from "../../hcl/scope.ts";
import { jsonObjectProblem, parseJson } from "../../model/json.ts";
import { asBag } from "../../model/value.ts";
import type { Budget } from "../../template/budget.ts";
import { readFile, sourceOf } from "./files.ts";
import type { Setting } from "./variables.ts";

/** What a variable file sets. As for nomad-pack, it is JSON if its name says so. */
export async function readVarFile(path: string, budget: Budget): Promise<Setting[]> {
  const source = sourceOf(readFile(path, path), path);
  const setting = (name: string, value: unknown): Setting => ({ name, value, file: path });
  if (!/\.json$/i.test(path)) {
    const expressions = await parseSettings(source);
    return budget.pay(() => expressions.map(([name, expression]) => setting(name, expression(NO_SCOPE))));
  }
  const problem = jsonObjectProblem(source.text);
  if (problem) throw new Error(`${path} ${problem}`);
  return Object.entries(asBag(parseJson(source.text))).map(([name, value]) => setting(name, value));
}

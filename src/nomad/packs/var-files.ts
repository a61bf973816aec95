import { NO_SCOPE } from "../../hcl/scope.ts";
import { readVariableFile } from "../../hcl/variable-file.ts";
import type { Budget } from "../../template/budget.ts";
import { readFile, sourceOf } from "./files.ts";
import type { Setting } from "./variables.ts";

export async function readVarFile(path: string, budget: Budget): Promise<Setting[]> {
  const settings = await readVariableFile(sourceOf(readFile(path, path), path));
  return budget.pay(() => settings.map(({ name, value }) => ({ name, value: value(NO_SCOPE), file: path })));
}

import { SourceError } from "../../../template/source.ts";
import type { TemplateFile } from "../../../template/syntax.ts";
import { type Call, callsIn } from "../../../template/task/calls.ts";
import { parseTaskTemplate } from "../../../template/task/parse.ts";
import type { Part } from "./part.ts";

export interface Template {
  readonly block: Part;
  readonly data: Part;
  readonly parsed: TemplateFile | SourceError;
  readonly calls: readonly Call[];
}

/** A task, with what several checks need of it. */
export interface Task {
  readonly block: Part;
  readonly group: Part;
  readonly driver: string;
  readonly templates: readonly Template[];
  /** A template adds to the task's environment, so its variables cannot all be known. */
  readonly hasEnvTemplate: boolean;
}

export const groupsOf = (job: Part): Part[] => job.get("TaskGroups").items;

export const tasksOf = (job: Part): Task[] =>
  groupsOf(job).flatMap((group) =>
    group.get("Tasks").items.map((block) => {
      const templates = block.get("Templates").items.map(templateOf);
      const hasEnvTemplate = templates.some((template) => template.block.get("Envvars").isSet);
      return { block, group, driver: block.get("Driver").text, templates, hasEnvTemplate };
    }),
  );

function templateOf(block: Part): Template {
  const data = block.get("EmbeddedTmpl");
  try {
    const [LeftDelim, RightDelim] = [block.get("LeftDelim").text, block.get("RightDelim").text];
    const parsed = parseTaskTemplate({ EmbeddedTmpl: data.text, LeftDelim, RightDelim });
    return { block, data, parsed, calls: callsIn(parsed) };
  } catch (error) {
    if (!(error instanceof SourceError)) throw error;
    return { block, data, parsed: error, calls: [] };
  }
}

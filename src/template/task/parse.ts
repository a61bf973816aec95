/** The templates of a job's tasks, which a Nomad client renders with consul-template. */
import { parse } from "../parser.ts";
import type { TemplateFile } from "../syntax.ts";

/** A `template` block, as Nomad's API has it. */
export interface TaskTemplate {
  EmbeddedTmpl?: string | null;
  LeftDelim?: string | null;
  RightDelim?: string | null;
}

/** Parses a template's text, or throws a `SourceError`. Any function passes, since a newer client may have more. */
export function parseTaskTemplate({ EmbeddedTmpl, LeftDelim, RightDelim }: TaskTemplate): TemplateFile {
  const delimiters = { left: LeftDelim || "{{", right: RightDelim || "}}" };
  return parse({ name: "the template", text: EmbeddedTmpl ?? "" }, delimiters, () => true);
}

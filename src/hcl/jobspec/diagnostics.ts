import type { Position } from "../../model/position.ts";

export interface Diagnostic {
  readonly position: Position | undefined;
  readonly message: string;
}

/** The jobspec is wrong, as opposed to the cluster being unable to say. */
export class JobspecError extends Error {
  readonly problems: readonly string[];

  constructor(problems: readonly string[]) {
    super(`the job is not valid:${problems.map((problem) => `\n  - ${problem}`).join("")}`);
    this.problems = problems;
  }
}

const START = /^(?=(?:input\.hcl|[^\s:]*):\d+,\d+|<nil>: )/m;
const HEAD = /^(?:[^\s:]*:(\d+),(\d+)(?:-[\d,]+)?|<nil>): /;
const OTHER_PLACE = /input\.hcl:(\d+),\d+(-\d+(,\d+)?)?/g;

/** Splits a refusal by the parse endpoint into its findings, which come in no fixed order and with repeats. */
export function diagnosticsIn(refusal: string): Diagnostic[] {
  const all = refusal
    .replace(/^Failed to parse job: (unable to parse var content: )?/, "")
    .split(START)
    .map((text) => {
      const [head = "", line, column] = HEAD.exec(text) ?? [];
      const position = Number(line) > 0 ? { line: Number(line), column: Number(column) } : undefined;
      return { position, message: text.slice(head.length).trim().replace(OTHER_PLACE, "line $1") };
    });
  // Nomad reports a failed expression a second time, for having no value.
  const causes = all.filter(({ message }) => !/^Unsuitable value type.*must be known/.test(message));
  return (causes.length > 0 ? causes : all).sort(
    ({ position: a }, { position: b }) => (a?.line ?? 0) - (b?.line ?? 0) || (a?.column ?? 0) - (b?.column ?? 0),
  );
}

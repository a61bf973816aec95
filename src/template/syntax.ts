/** A parsed template. `at` is an offset into its source. */
import type { Source } from "./source.ts";

export type Term =
  /** A number that is no `int` or `float64` has no value. It parses, since a task's template may use it. */
  | { kind: "literal"; value: boolean | string | bigint | number | undefined }
  | { kind: "nil" }
  | { kind: "dot" }
  | { kind: "variable" | "function"; name: string }
  | { kind: "parentheses"; pipeline: Pipeline };

/** A term and the fields after it, as in `$x.a.b`. */
export type Operand = Term & { at: number; fields: string[] };

export interface Command {
  head: Operand;
  args: Operand[];
}

export interface Pipeline {
  /** The variables before `:=` or `=`. */
  variables: string[];
  assigns: boolean;
  commands: Command[];
}

/** An `if` or `with`, or one of the `else if` or `else with` after it. */
export interface Branch {
  pipeline: Pipeline;
  body: Node[];
}

export type Node = { at: number } & (
  | { kind: "text"; bytes: string }
  | { kind: "action"; pipeline: Pipeline }
  | { kind: "if" | "with"; branches: Branch[]; otherwise: Node[] }
  | { kind: "range"; pipeline: Pipeline; body: Node[]; otherwise: Node[] }
  | { kind: "template"; name: string; pipeline: Pipeline | undefined }
  | { kind: "break" | "continue" }
);

export interface Template {
  source: Source;
  body: Node[];
}

/** A file's own template, and those that it defines. */
export interface TemplateFile extends Template {
  defined: Map<string, Template>;
}

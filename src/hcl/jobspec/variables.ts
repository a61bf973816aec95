import { messageOf } from "../../model/errors.ts";
import { lineCount } from "../../model/position.ts";
import { asBag, asList, type Bag, isBag } from "../../model/value.ts";
import { nestingProblem } from "../nesting.ts";
import { attributesOf, childOf, withTree } from "../syntax.ts";
import { quote } from "../text.ts";
import { JobspecError } from "./diagnostics.ts";
import type { Outline } from "./outline.ts";

export type Vars = Readonly<Record<string, string>>;
type VariableKinds = Outline["variables"];

/** The value of one variable. */
export interface Assignment {
  readonly name: string;
  /** The value as a variable file in HCL would have it. */
  readonly text: string;
  /** The position of its file in `hcl2.varFiles`, unless it is from `hcl2.vars`. */
  readonly file?: number;
}

/** The parse endpoint takes the text of one variable file, and no flags. */
export interface VariableFile {
  readonly text: string;
  readonly assignments: readonly Assignment[];
  /** The input that gave this line of the text. */
  originAt(line: number): string | undefined;
}

/** The assignments of these variable files that no later file overrides. */
export async function variablesIn(files: readonly string[]): Promise<Assignment[]> {
  const variables = new Map<string, Assignment>();
  for (const [file, text] of files.entries()) {
    const input = `hcl2.varFiles[${file}]`;
    const settings = await settingsIn(input, text).catch((error) =>
      Promise.reject(new JobspecError([messageOf(error)])),
    );
    for (const { name, text } of settings) {
      if (variables.get(name)?.file === file) throw new JobspecError([`${input} sets ${name} twice`]);
      variables.set(name, { name, text: `${name} = ${text}`, file });
    }
  }
  return [...variables.values()];
}

const settingsIn = async (name: string, text: string) =>
  (await import("../variable-file.ts")).readVariableFile({ name, text });

/** What `-var` and `-var-file` would refuse, and the parse endpoint would not. */
export async function variableProblems(
  vars: Vars,
  files: readonly Assignment[],
  kinds: VariableKinds,
): Promise<string[]> {
  const declared = kinds.size === 0 ? "none" : [...kinds.keys()].join(", ");
  const undeclared = (input: string, name: string) =>
    `${input} sets "${name}", which is not a variable of the jobspec (it declares ${declared})`;
  const problems = files.flatMap(({ name, file }) =>
    kinds.has(name) ? [] : undeclared(`hcl2.varFiles[${file}]`, name),
  );
  for (const [name, value] of Object.entries(vars)) {
    if (!kinds.has(name)) {
      problems.push(undeclared("hcl2.vars", name));
    } else if (kinds.get(name) === "expression" && nestingProblem(value)) {
      problems.push(`hcl2.vars.${name} ${nestingProblem(value)}`);
    } else if (kinds.get(name) === "expression" && !(await isOneExpression(value))) {
      problems.push(`hcl2.vars.${name} must be one HCL expression, such as ["a", "b"] or { a = 1 }`);
    }
  }
  return problems;
}

const enclosed = (expression: string) => `(${expression}\n)`;

/** With more than one expression, a value could set other variables. */
const isOneExpression = (value: string) =>
  withTree(`v = ${enclosed(value)}`, (root) => {
    const expression = attributesOf(root).get("v");
    return (
      !root.hasError &&
      childOf(root, "body")?.namedChildCount === 1 &&
      expression?.text.length === enclosed(value).length
    );
  });

/** One variable file that means what these `-var` flags and variable files mean together. */
export function variableFile(vars: Vars, files: readonly Assignment[], kinds: VariableKinds): VariableFile {
  const flags = Object.entries(vars).map(
    ([name, value]): Assignment => ({
      name,
      text: `${name} = ${kinds.get(name) === "text" ? quote(value) : enclosed(value)}`,
    }),
  );
  const assignments = [...files.filter(({ name }) => !Object.hasOwn(vars, name)), ...flags].filter(({ name }) =>
    kinds.has(name),
  );
  const originOf = ({ name, file }: Assignment) =>
    file === undefined ? `hcl2.vars.${name}` : `hcl2.varFiles[${file}], variable ${name}`;
  return {
    text: assignments.map(({ text }) => `${text}\n`).join(""),
    assignments,
    originAt: (line) => assignments.flatMap((one) => Array<string>(lineCount(one.text)).fill(originOf(one)))[line - 1],
  };
}

/** The variables of a jobspec in HCL's JSON syntax, where a block is an object or a list of objects. */
export function kindsInJsonSyntax(document: unknown): VariableKinds {
  const bodies = (blocks: unknown): Bag[] => (isBag(blocks) ? [blocks] : asList(blocks).map(asBag));
  const members = (name: string) => bodies(asBag(document)[name]).flatMap(Object.entries);
  const kindOf = ({ type, default: fallback = "" }: Bag) =>
    ["string", "number"].includes(String(type ?? typeof fallback)) ? ("text" as const) : ("expression" as const);
  return new Map([
    ...members("variable").map(([name, block]) => [name, kindOf(bodies(block)[0] ?? {})] as const),
    ...members("variables").map(([name, fallback]) => [name, kindOf({ default: fallback })] as const),
  ]);
}

/** The `-var` flags that say what a variable file says. Unusual literals come out wrong, so check the result. */
export async function flagsOf(file: string): Promise<Vars> {
  if (file.trim() === "") return {};
  const entries = await settingsIn("the stored variables", file);
  return Object.fromEntries(entries.map(({ name, text }) => [name, text.startsWith('"') ? JSON.parse(text) : text]));
}

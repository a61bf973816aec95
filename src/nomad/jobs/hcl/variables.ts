import { asBag, asList, type Bag, isBag } from "../../../model/value.ts";
import { nestingProblem } from "./nesting.ts";
import type { Outline } from "./outline.ts";
import { attributesOf, childOf, withTree } from "./syntax.ts";
import { isJsonSyntax, lineCount, quote } from "./text.ts";

export type Vars = Readonly<Record<string, string>>;
type VariableKinds = Outline["variables"];

/** The parse endpoint takes the text of a variable file, not flags. */
export interface VariableFile {
  readonly text: string;
  /** The variable that is set on this line of the text. */
  nameAt(line: number): string | undefined;
}

/** What `-var` would refuse, and the parse endpoint would not. */
export async function variableProblems(vars: Vars, kinds: VariableKinds): Promise<string[]> {
  const declared = kinds.size === 0 ? "none" : [...kinds.keys()].join(", ");
  const problems: string[] = [];
  for (const [name, value] of Object.entries(vars)) {
    if (!kinds.has(name)) {
      problems.push(`hcl2.vars sets "${name}", which is not a variable of the jobspec (it declares ${declared})`);
    } else if (kinds.get(name) === "expression" && nestingProblem(value)) {
      problems.push(`hcl2.vars.${name} ${nestingProblem(value)}`);
    } else if (kinds.get(name) === "expression" && !(await isOneExpression(value))) {
      problems.push(`hcl2.vars.${name} must be one HCL expression, such as ["a", "b"] or { a = 1 }`);
    }
  }
  return problems;
}

const enclosed = (expression: string) => `(${expression}\n)`;

/** Anything more would let one value set other variables. */
const isOneExpression = (value: string) =>
  withTree(`v = ${enclosed(value)}`, (root) => {
    const expression = attributesOf(root).get("v");
    return !root.hasError && childOf(root, "body")?.namedChildCount === 1 && expression?.text === enclosed(value);
  });

/** A variable file that means what these `-var` flags mean. */
export function variableFile(vars: Vars, kinds: VariableKinds): VariableFile {
  const entries = Object.entries(vars)
    .filter(([name]) => kinds.has(name))
    .map(([name, value]) => ({
      name,
      text: `${name} = ${kinds.get(name) === "text" ? quote(value) : enclosed(value)}`,
    }));
  return {
    text: entries.map(({ text }) => `${text}\n`).join(""),
    nameAt: (line) => entries.flatMap(({ name, text }) => Array<string>(lineCount(text)).fill(name))[line - 1],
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
  const entries = isJsonSyntax(file)
    ? Object.entries(asBag(JSON.parse(file))).map(([name, value]) => [name, JSON.stringify(value)] as const)
    : await withTree(file, (root) => [...attributesOf(root)].map(([name, { text }]) => [name, text] as const));
  return Object.fromEntries(entries.map(([name, text]) => [name, text.startsWith('"') ? JSON.parse(text) : text]));
}

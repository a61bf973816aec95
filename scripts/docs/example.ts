/** A declaration's example, written out as TypeScript and as Python. */
import type { Field, Fields } from "../../src/model/field.ts";
import { type Bag, isBag } from "../../src/model/value.ts";
import { snakeCase } from "../../src/plugin/terraform/names.ts";

interface Syntax {
  indent: string;
  literal(value: unknown): string;
  /** `isDeclared` tells a property from a key that the user chose. */
  key(name: string, isDeclared: boolean): string;
  padding: string;
}

const WIDTH = 80;
const PYTHON_KEYWORDS = ["global", "from", "in", "is", "lambda", "class"];

const pythonName = (name: string) => snakeCase(name) + (PYTHON_KEYWORDS.includes(name) ? "_" : "");

const typescript: Syntax = {
  indent: "  ",
  padding: " ",
  key: (name) => (/^[A-Za-z_]\w*$/.test(name) ? name : JSON.stringify(name)),
  literal: (value) => (isQuoting(value) ? `\`${value.replace(/[`\\]|\$\{/g, "\\$&")}\`` : JSON.stringify(value)),
};

const python: Syntax = {
  indent: "    ",
  padding: "",
  key: (name, isDeclared) => JSON.stringify(isDeclared ? pythonName(name) : name),
  literal(value) {
    if (typeof value === "boolean") return value ? "True" : "False";
    if (!isQuoting(value) || /['\\]/.test(value)) return JSON.stringify(value);
    return value.includes("\n") ? `'''${value}'''` : `'${value}'`;
  },
};

/** Text that would be hard to read between double quotes. */
const isQuoting = (value: unknown): value is string => typeof value === "string" && /["\n]/.test(value);

function enclose(
  open: string,
  parts: string[],
  close: string,
  { indent }: Syntax,
  depth: number,
  padding = "",
): string {
  const line = parts.join(", ");
  if (parts.length === 0) return open + close;
  if (line.length + indent.length * depth < WIDTH && !line.includes("\n"))
    return open + padding + line + padding + close;
  return `${open}\n${parts.map((part) => `${indent.repeat(depth + 1)}${part},\n`).join("")}${indent.repeat(depth)}${close}`;
}

function write(value: unknown, field: Field | undefined, syntax: Syntax, depth: number): string {
  const shape = field?.traits.shape;
  const item = shape && "item" in shape ? shape.item : undefined;
  if (Array.isArray(value))
    return enclose(
      "[",
      value.map((each) => write(each, item, syntax, depth + 1)),
      "]",
      syntax,
      depth,
    );
  if (!isBag(value)) return syntax.literal(value);
  return writeObject(value, shape?.kind === "object" ? shape.fields : undefined, item, syntax, depth);
}

function writeObject(
  bag: Bag,
  fields: Fields | undefined,
  item: Field | undefined,
  syntax: Syntax,
  depth: number,
): string {
  const members = Object.entries(bag).map(
    ([key, value]) => `${syntax.key(key, Boolean(fields))}: ${write(value, fields?.[key] ?? item, syntax, depth + 1)}`,
  );
  return enclose("{", members, "}", syntax, depth, syntax.padding);
}

export interface Member {
  name: string;
  inputs: Fields;
  example: Bag;
}

const isFunction = ({ name }: Member) => name.startsWith("get");

export function inTypeScript(pkg: string, member: Member): string {
  const { name, inputs, example } = member;
  const args = Object.keys(inputs).length === 0 ? "" : writeObject(example, inputs, undefined, typescript, 0);
  return isFunction(member)
    ? `const result = ${pkg}.${name}Output(${args});`
    : `new ${pkg}.${name}("example", ${args});`;
}

export function inPython(pkg: string, member: Member): string {
  const { name, inputs, example } = member;
  const args = Object.entries(example).map(
    ([key, value]) => `${pythonName(key)}=${write(value, inputs[key], python, 1)}`,
  );
  return isFunction(member)
    ? enclose(`result = ${pkg}.${snakeCase(name)}_output(`, args, ")", python, 0)
    : enclose(`${pkg}.${name}(`, ['"example"', ...args], ")", python, 0);
}

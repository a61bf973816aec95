/** A declaration's example, written out as TypeScript and as Python. */
import {
  enclose,
  keywordArguments,
  objectExpression,
  python,
  typescript,
} from "../../src/cli/import/program/syntax.ts";
import type { Fields } from "../../src/model/field.ts";
import type { Bag } from "../../src/model/value.ts";

export interface Member {
  name: string;
  inputs: Fields;
  example: Bag;
}

const isFunction = ({ name }: Member) => name.startsWith("get");

export function inTypeScript(pkg: string, member: Member): string {
  const { name, inputs, example } = member;
  const args = Object.keys(inputs).length === 0 ? "" : objectExpression(example, inputs, typescript);
  return isFunction(member)
    ? `const result = ${pkg}.${name}Output(${args});`
    : `new ${pkg}.${name}("example", ${args});`;
}

export function inPython(pkg: string, member: Member): string {
  const { name, inputs, example } = member;
  const args = keywordArguments(example, inputs);
  return isFunction(member)
    ? `result = ${pkg}.${python.name(name)}_output${enclose("()", args, python)}`
    : `${pkg}.${name}${enclose("()", ['"example"', ...args], python)}`;
}

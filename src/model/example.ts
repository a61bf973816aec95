/** A declaration's example, written out as TypeScript and as Python. */

import type { Fields } from "./field.ts";
import { enclose, keywordArguments, objectExpression, python, typescript } from "./syntax.ts";
import { type Bag, isZero } from "./value.ts";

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

const fenced = (language: string, code: string) => `\`\`\`${language}\n${code}\n\`\`\``;

/**
 * The example as the end of a description in the schema. Each SDK's generator keeps only the block in its own language.
 * `pulumi package info` drops every block, so the inputs also stand in a line, which serves the other languages too.
 */
export function inSchema(pkg: string, member: Member): string {
  const paragraphs = [
    !isZero(member.example) && `Example inputs: \`${JSON.stringify(member.example)}\``,
    "{{% examples %}}\n{{% example %}}",
    fenced("typescript", inTypeScript(pkg, member)),
    fenced("python", inPython(pkg, member)),
    "{{% /example %}}\n{{% /examples %}}",
  ];
  return paragraphs.filter(Boolean).join("\n\n");
}

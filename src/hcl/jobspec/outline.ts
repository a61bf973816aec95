import type { Node } from "web-tree-sitter";
import { ancestorsOf, attributesOf, blocksOf, labelOf, nameOf, withTree } from "../syntax.ts";
import type { Span } from "../text.ts";

export interface Call extends Span {
  readonly name: string;
  /** The text between the parentheses. */
  readonly args: Span;
  /** The call is inside `try` or `can`, which hide its failure. */
  readonly guarded: boolean;
}

/** What has to be known of a jobspec before Nomad parses it. */
export interface Outline {
  /** This is false if the grammar met an error, in which case the outline may have gaps. */
  readonly complete: boolean;
  /** For each variable, whether `-var` takes its value as plain text or as an expression. */
  readonly variables: ReadonlyMap<string, "text" | "expression">;
  /** Calls of the functions that were asked for, outer before inner, in the order of the text. */
  readonly calls: readonly Call[];
}

export function outlineOf(text: string, functions: readonly string[]): Promise<Outline> {
  return withTree(text, (root) => {
    const single = blocksOf(root, "variable");
    const grouped = blocksOf(root, "variables");
    const assigned = (blocks: Node[]) => blocks.flatMap((block) => [...attributesOf(block)]);
    return {
      complete: !root.hasError,
      variables: new Map([
        ...single.map((block) => [labelOf(block), kindOfBlock(block)] as const),
        ...assigned(grouped).map(([name, value]) => [name, kindOfDefault(value)] as const),
      ]),
      calls: root
        .descendantsOfType("function_call")
        .filter((call) => functions.includes(nameOf(call)))
        .map(callOf),
    };
  });
}

function kindOfBlock(variable: Node): "text" | "expression" {
  const attributes = attributesOf(variable);
  const type = attributes.get("type");
  if (type) return /^[(\s]*(string|number)[\s)]*$/.test(type.text) ? "text" : "expression";
  const fallback = attributes.get("default");
  return fallback ? kindOfDefault(fallback) : "text";
}

const kindOfDefault = (value: Node) => (/^[(\s]*([[{]|(true|false|null)\b)/.test(value.text) ? "expression" : "text");

function callOf(call: Node): Call {
  const ancestors = ancestorsOf(call);
  const opening = call.children.find(({ type }) => type === "(");
  return {
    start: call.startIndex,
    end: call.endIndex,
    name: nameOf(call),
    args: { start: opening?.endIndex ?? call.endIndex - 1, end: call.endIndex - 1 },
    guarded: ancestors.some((outer) => outer.type === "function_call" && ["try", "can"].includes(nameOf(outer))),
  };
}

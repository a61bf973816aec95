import type { Node } from "web-tree-sitter";
import {
  ancestorsOf,
  attributesOf,
  blocksOf,
  childOf,
  childrenOf,
  labelOf,
  nameOf,
  withoutEscapes,
  withTree,
} from "../syntax.ts";
import type { Span } from "../text.ts";

/** An expression, with the locals it reads. `*` stands for a local chosen at run time. */
export interface Expression extends Span {
  readonly locals: readonly string[];
}

export interface Call extends Expression {
  readonly name: string;
  /** The text between the parentheses. */
  readonly args: Span;
  /** Its arguments read a `for` or `dynamic` iterator, so it may run many times. */
  readonly iterated: boolean;
  /** It is inside `try` or `can`, which hide its failure. */
  readonly guarded: boolean;
  /** Its last argument is followed by `...`. */
  readonly expands: boolean;
}

/** What has to be known of a jobspec before Nomad parses it. */
export interface Outline {
  /** False if the grammar stumbled, in which case the rest may have gaps. */
  readonly complete: boolean;
  /** For each variable, whether `-var` takes its value as plain text or as an expression. */
  readonly variables: ReadonlyMap<string, "text" | "expression">;
  readonly declarations: readonly Span[];
  readonly locals: ReadonlyMap<string, Expression>;
  /** Calls of the functions that were asked for, outer before inner, in the order of the text. */
  readonly calls: readonly Call[];
}

export function outlineOf(text: string, functions: readonly string[]): Promise<Outline> {
  return withTree(withoutEscapes(text), (root) => {
    const single = blocksOf(root, "variable");
    const grouped = blocksOf(root, "variables");
    const assigned = (blocks: Node[]) => blocks.flatMap((block) => [...attributesOf(block)]);
    return {
      complete: !root.hasError,
      variables: new Map([
        ...single.map((block) => [labelOf(block), kindOfBlock(block)] as const),
        ...assigned(grouped).map(([name, value]) => [name, kindOfDefault(value)] as const),
      ]),
      declarations: [...single, ...grouped].map(spanOf),
      locals: new Map(assigned(blocksOf(root, "locals")).map(([name, value]) => [name, expressionOf(value)])),
      calls: root
        .descendantsOfType("function_call")
        .filter((call) => functions.includes(nameOf(call)))
        .map(callOf),
    };
  });
}

const spanOf = (node: Node): Span => ({ start: node.startIndex, end: node.endIndex });

function kindOfBlock(variable: Node): "text" | "expression" {
  const attributes = attributesOf(variable);
  const type = attributes.get("type");
  if (type) return /^[(\s]*(string|number)[\s)]*$/.test(type.text) ? "text" : "expression";
  const fallback = attributes.get("default");
  return fallback ? kindOfDefault(fallback) : "text";
}

const kindOfDefault = (value: Node) => (/^[(\s]*([[{]|(true|false|null)\b)/.test(value.text) ? "expression" : "text");

function expressionOf(node: Node): Expression {
  const locals = node
    .descendantsOfType("variable_expr")
    .filter(({ text }) => text === "local")
    .map(({ nextNamedSibling: step }) => (step?.type === "get_attr" ? nameOf(step) : "*"));
  return { ...spanOf(node), locals };
}

function callOf(call: Node): Call {
  const ancestors = ancestorsOf(call);
  const iterators = ancestors.flatMap(iteratorsOf);
  const opening = call.children.find(({ type }) => type === "(");
  return {
    ...expressionOf(call),
    name: nameOf(call),
    args: { start: opening?.endIndex ?? call.endIndex - 1, end: call.endIndex - 1 },
    iterated: call.descendantsOfType("variable_expr").some(({ text }) => iterators.includes(text)),
    guarded: ancestors.some((outer) => outer.type === "function_call" && ["try", "can"].includes(nameOf(outer))),
    expands: childOf(childOf(call, "function_arguments"), "ellipsis") !== undefined,
  };
}

/** The names that a node binds for what it encloses. */
function iteratorsOf(node: Node): string[] {
  if (node.type === "block") {
    return nameOf(node) === "dynamic" ? [attributesOf(node).get("iterator")?.text ?? labelOf(node)] : [];
  }
  if (!["for_tuple_expr", "for_object_expr", "template_for"].includes(node.type)) return [];
  const head = childOf(node, "for_intro") ?? childOf(node, "template_for_start");
  return childrenOf(head, "identifier").map(({ text }) => text);
}

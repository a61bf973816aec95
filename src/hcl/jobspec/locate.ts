/** Finds where a jobspec's text gives a part of its job. */
import type { Node } from "web-tree-sitter";
import { attributesOf, blocksOf, childOf, childrenOf, labelOf, TooLarge, withTree } from "../syntax.ts";

/** The name of an attribute, block or key, or else one of several blocks or items. */
export type Step = string | { index: number; label?: string | undefined };

export interface Location {
  /** The line, counted from 1. */
  readonly line: number;
  /** If the value is a heredoc, how many lines of text follow that line. */
  readonly heredocLines?: number;
}

/** Each path is followed as far as the text spells it out. A value from a variable or a loop ends at its use. A text that is too large gives no locations. */
export const locate = (text: string, paths: readonly (readonly Step[])[]): Promise<Location[]> =>
  withTree(text, (root) => {
    const job = blocksOf(root, "job")[0] ?? root;
    // Many findings share the start of their paths, and a job may have thousands of blocks.
    const found = new Map<string, Node[]>();
    return paths.map((path) => {
      let nodes = [job];
      let key = "";
      for (const step of path) {
        key += JSON.stringify(step);
        const next = found.get(key) ?? follow(nodes, step);
        found.set(key, next);
        if (next.length === 0) break;
        nodes = next;
      }
      return locationOf(nodes[0] ?? job);
    });
  }).catch((error) => (error instanceof TooLarge ? [] : Promise.reject(error)));

function follow(nodes: Node[], step: Step): Node[] {
  const [node] = nodes;
  if (!node) return [];
  if (node.type === "block") return typeof step === "string" ? membersOf(node, step) : choose(nodes, step);
  const collection = childOf(node, "collection_value");
  const [tuple, object] = [childOf(collection, "tuple"), childOf(collection, "object")];
  // The API wraps an object in a list.
  if (typeof step !== "string")
    return object ? nodes : childrenOf(tuple, "expression").slice(step.index, step.index + 1);
  const members = childrenOf(object, "object_elem").map((member) => childrenOf(member, "expression"));
  return members.find(([key]) => key?.text.replaceAll('"', "") === step)?.slice(1) ?? [];
}

function membersOf(block: Node, name: string): Node[] {
  const attribute = attributesOf(block).get(name);
  if (attribute) return [attribute];
  const generated = blocksOf(block, "dynamic").filter((dynamic) => labelOf(dynamic) === name);
  return [...blocksOf(block, name), ...generated.flatMap((dynamic) => blocksOf(dynamic, "content"))];
}

function choose(blocks: Node[], { index, label }: Exclude<Step, string>): Node[] {
  const labelled = blocks.filter((block) => label && labelOf(block) === label);
  if (labelled.length === 1 || blocks.length === 1) return labelled.length === 1 ? labelled : blocks;
  const generated = blocks.filter((block) => childOf(block, "identifier")?.text === "content");
  if (generated.length === 0) return blocks.slice(index, index + 1);
  // Among generated blocks a position says nothing.
  return label && generated.length === 1 ? generated : [];
}

function locationOf(node: Node): Location {
  const heredoc = childOf(childOf(node, "template_expr"), "heredoc_template");
  const line = node.startPosition.row + 1;
  return heredoc ? { line, heredocLines: heredoc.endPosition.row - line } : { line };
}

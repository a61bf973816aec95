import type { Node, Parser } from "web-tree-sitter";
import { messageOf } from "../model/errors.ts";
import { MAX_HCL_BYTES } from "../model/limits.ts";
import { withoutLongTexts } from "./nesting.ts";
import { grammarWasm, runtimeWasm } from "./wasm.ts";

export class TooLarge extends Error {
  override message = "it has more than the limit of 2 MiB of HCL, long strings and heredocs aside";
}

let parser: Promise<Parser> | undefined;

async function loadParser(): Promise<Parser> {
  const { Language, Parser } = await import("web-tree-sitter");
  await Parser.init({ wasmBinary: await runtimeWasm() }).catch((error) => {
    const advice = "Under `ulimit -v`, use Node.js 22.15 or later, or set NODE_OPTIONS=--disable-wasm-trap-handler.";
    throw new Error(`the HCL grammar did not load: ${messageOf(error)}. ${advice}`);
  });
  return new Parser().setLanguage(await Language.load(await grammarWasm()));
}

/** Reads from the syntax tree of `text`. The tree lives in wasm memory, so no node may outlive `read`. */
export async function withTree<T>(text: string, read: (root: Node) => T): Promise<T> {
  const shown = forGrammar(text);
  if (shown.length > MAX_HCL_BYTES && shown.replace(/\s+/g, "").length > MAX_HCL_BYTES) throw new TooLarge();
  parser ??= loadParser();
  const tree = (await parser).parse(`${shown}\n`);
  if (!tree) throw new Error("the HCL grammar did not load");
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
}

/**
 * The grammar takes `$$${` for the start of an interpolation, cannot read `1e3`, and makes a node for each letter of a
 * string. So it is shown other text of the same length there, and strings and numbers are taken from the source.
 */
const forGrammar = (text: string) =>
  withoutLongTexts(text)
    .replace(/\$\$\{|%%\{/g, "___")
    .replace(/(?<![\w."]|[a-z_]\w{0,40}-)\d+e[+-]?\d+\b/gi, ({ length }) => "0".repeat(length));

export const childrenOf = (node: Node | undefined, type: string): Node[] =>
  node?.namedChildren.filter((child) => child.type === type) ?? [];

export const childOf = (node: Node | undefined, type: string): Node | undefined => childrenOf(node, type)[0];

/** The name of a block, attribute, call or reference. */
export const nameOf = (node: Node): string => childOf(node, "identifier")?.text ?? "";

export function labelOf(block: Node): string {
  const label = block.namedChildren.filter(({ type }) => type === "identifier" || type === "string_lit")[1];
  return label?.text.replaceAll('"', "") ?? "";
}

export const blocksOf = (parent: Node, name: string): Node[] =>
  childrenOf(childOf(parent, "body"), "block").filter((block) => nameOf(block) === name);

/** The expressions that a file or block assigns, by name. */
export function attributesOf(parent: Node): Map<string, Node> {
  const attributes = new Map<string, Node>();
  for (const attribute of childrenOf(childOf(parent, "body"), "attribute")) {
    const expression = childOf(attribute, "expression");
    if (expression) attributes.set(nameOf(attribute), expression);
  }
  return attributes;
}

export function ancestorsOf(node: Node): Node[] {
  const ancestors: Node[] = [];
  for (let parent = node.parent; parent; parent = parent.parent) ancestors.push(parent);
  return ancestors;
}

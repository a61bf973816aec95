/** HCL files, read without a server: a pack's own files never reach Nomad. */
import type { Node } from "web-tree-sitter";
import { messageOf } from "../model/errors.ts";
import { type Source, SourceError } from "../template/source.ts";
import { compile } from "./expression.ts";
import { nestingProblem } from "./nesting.ts";
import { at, type Expression, NO_SCOPE } from "./scope.ts";
import { childOf, childrenOf, labelOf, nameOf, withTree } from "./syntax.ts";

/** A file or a block in it. */
export class Body {
  readonly type: string;
  readonly label: string;
  readonly attributes = new Map<string, Expression>();
  readonly #blocks: Body[];
  readonly #source: Source;
  readonly #offset: number;
  readonly #offsets = new Map<string, number>();

  constructor(node: Node, source: Source) {
    this.type = nameOf(node);
    this.label = labelOf(node);
    this.#source = source;
    this.#offset = node.startIndex;
    const body = childOf(node, "body");
    for (const attribute of childrenOf(body, "attribute")) {
      const name = nameOf(attribute);
      if (this.attributes.has(name)) throw new SourceError(source, attribute.startIndex, `${name} is set twice`);
      this.attributes.set(name, compile(childOf(attribute, "expression"), source));
      this.#offsets.set(name, attribute.startIndex);
    }
    this.#blocks = childrenOf(body, "block").map((block) => new Body(block, source));
  }

  blocks(type: string): Body[] {
    return this.#blocks.filter((block) => block.type === type);
  }

  /** The value of an attribute, as `read` converts it, or `undefined` if it is not set. */
  value<T>(name: string, read: (value: unknown) => T, scope = NO_SCOPE): T | undefined {
    const expression = this.attributes.get(name);
    if (!expression) return undefined;
    return at(this.#source, this.#offsets.get(name) ?? 0, () => read(expression(scope)))(scope) as T;
  }

  /** Refuses any other attribute or block, which is likely a misspelling. */
  allowOnly(...names: string[]): void {
    const unknown = (name: string) => `"${name}" does not belong here; there can be ${names.join(", ")}`;
    for (const [name, offset] of this.#offsets) {
      if (!names.includes(name)) throw new SourceError(this.#source, offset, unknown(name));
    }
    for (const block of this.#blocks) if (!names.includes(block.type)) throw block.error(unknown(block.type));
  }

  error(message: string): SourceError {
    return new SourceError(this.#source, this.#offset, message);
  }
}

export const parseBody = (source: Source): Promise<Body> =>
  parsing(source, source, "", (root) => new Body(root, source));

/** `original` is the file, and `source` the text that is parsed for it. `advice` follows a syntax error. */
export async function parsing<T>(
  original: Source,
  source: Source,
  advice: string,
  read: (root: Node) => T,
): Promise<T> {
  const problem = nestingProblem(original.text);
  if (problem) throw new Error(`${source.name} ${problem}`);
  return withTree(source.text, (root) => {
    if (root.hasError) throw syntaxError(root, source, advice);
    return read(root);
  }).catch((error) => {
    throw error instanceof SourceError ? error : new Error(`${source.name}: ${messageOf(error)}`);
  });
}

function syntaxError(root: Node, source: Source, advice: string): SourceError {
  let node = root;
  for (let child: Node | undefined = root; child; child = child.children.find(({ hasError }) => hasError)) node = child;
  const offset = node.isMissing ? node.startIndex : (lastComplete(node)?.nextSibling ?? node).startIndex;
  const problem = node.isMissing ? "something is missing or not closed here" : "this is not valid HCL";
  return new SourceError(source, offset, advice ? `${problem}; ${advice}` : problem);
}

/** The grammar's error node can include much valid text before the mistake. */
const lastComplete = (error: Node) =>
  error.children.findLast(
    ({ type }) => /^(attribute|block|body|object_elem)/.test(type) && !/_(start|end)$/.test(type),
  );

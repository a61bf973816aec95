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

  /** The value of an attribute, as `read` makes it, or `undefined` if it is not set. */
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

export const parseBody = (source: Source): Promise<Body> => parsing(source, source, (root) => new Body(root, source));

/** The settings of a variable file. Its names may have dots, which HCL allows only for the keys of an object. */
export function parseSettings(source: Source): Promise<[name: string, value: Expression][]> {
  const wrapped = { ...source, text: `v={\n${source.text}\n}`, linesBefore: 1 };
  return parsing(source, wrapped, (root) => {
    const object = root.descendantsOfType("object")[0];
    if (object?.endIndex !== wrapped.text.length)
      throw new SourceError(wrapped, (object?.endIndex ?? 1) - 1, 'unexpected "}"');
    return childrenOf(object, "object_elem").map((setting) => {
      const [name, value] = childrenOf(setting, "expression");
      return [name?.text.replaceAll('"', "") ?? "", compile(value, wrapped)];
    });
  });
}

/**
 * The grammar takes `$$${` for the start of an interpolation, and cannot read `1e3`. Strings and numbers are taken from
 * the source, so it can be shown something else of the same length.
 */
const forGrammar = (text: string) =>
  text.replace(/\$\$\{|%%\{/g, "___").replace(/(?<![\w.]|\w-)\d+e[+-]?\d+\b/gi, ({ length }) => "0".repeat(length));

async function parsing<T>(original: Source, source: Source, read: (root: Node) => T): Promise<T> {
  const problem = nestingProblem(original.text);
  if (problem) throw new Error(`${source.name} ${problem}`);
  return withTree(forGrammar(source.text), (root) => {
    try {
      if (root.hasError) throw syntaxError(root, source);
      return read(root);
    } catch (error) {
      throw error instanceof SourceError ? error : new Error(`${source.name}: ${messageOf(error)}`);
    }
  });
}

function syntaxError(root: Node, source: Source): SourceError {
  let node = root;
  for (let child: Node | undefined = root; child; child = child.children.find(({ hasError }) => hasError)) node = child;
  const offset = node.isMissing ? node.startIndex : (lastComplete(node)?.nextSibling ?? node).startIndex;
  return new SourceError(
    source,
    offset,
    node.isMissing ? "something is missing or not closed here" : "this is not valid HCL",
  );
}

/** The grammar's error can take in much that is right before what is wrong. */
const lastComplete = (error: Node) =>
  error.children.findLast(
    ({ type }) => /^(attribute|block|body|object_elem)/.test(type) && !/_(start|end)$/.test(type),
  );

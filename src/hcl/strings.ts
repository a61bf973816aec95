/** Quoted strings and heredocs. Their text is cut from the source, since the grammar's nodes leave white space out. */
import type { Node } from "web-tree-sitter";
import { joined } from "../template/budget.ts";
import { type Source, SourceError } from "../template/source.ts";
import { type Expression, rounds } from "./scope.ts";
import { childOf, childrenOf } from "./syntax.ts";
import { asBool, asString } from "./values.ts";

/** A line or less of text, or else an interpolation or one tag of a directive. */
type Piece = string | Node;

const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", '"': '"', "\\": "\\" };
const DIRECTIVES = ["template_directive", "template_if", "template_for"];
const TAG = /^template_(interpolation|if_intro|else_intro|if_end|for_start|for_end)$/;

const tagsIn = (node: Node): Node[] =>
  node.namedChildren.flatMap((child) =>
    DIRECTIVES.includes(child.type) ? tagsIn(child) : TAG.test(child.type) ? [child] : [],
  );

export function compileString(node: Node, source: Source, compile: (node: Node | undefined) => Expression): Expression {
  const pieces = piecesOf(node, source);
  const [only] = pieces;
  // An interpolation that stands alone keeps the type of its value.
  if (pieces.length === 1 && typeof only === "object") return compile(childOf(only, "expression"));

  let position = 0;
  /** Compiles up to the tag that ends or divides the enclosing directive, and gives that tag's type. */
  function sequence(): [Expression, string | undefined] {
    const parts: Expression[] = [];
    const whole: Expression = (scope) => joined(parts, "", (part) => asString(part(scope)));
    for (let piece = pieces[position++]; piece !== undefined; piece = pieces[position++]) {
      const text = piece;
      if (typeof text === "string") parts.push(() => text.normalize());
      else if (/_end$|else/.test(text.type)) return [whole, text.type];
      else parts.push(tag(text));
    }
    return [whole, undefined];
  }

  function tag(opening: Node): Expression {
    const value = compile(childOf(opening, "expression"));
    if (opening.type === "template_interpolation") return value;
    const [body, end] = sequence();
    if (opening.type === "template_for_start") {
      const scopes = rounds(opening, value);
      return (scope) => joined(scopes(scope), "", (round) => asString(body(round)));
    }
    const [otherwise] = end === "template_else_intro" ? sequence() : [() => ""];
    return (scope) => (asBool(value(scope)) ? body(scope) : otherwise(scope));
  }
  return sequence()[0];
}

function piecesOf(node: Node, source: Source): Piece[] {
  const { text } = source;
  const isHeredoc = node.type === "heredoc_template";
  const closing = childrenOf(node, "heredoc_identifier").at(-1)?.startIndex;
  let offset = isHeredoc ? text.indexOf("\n", node.startIndex) + 1 : text.indexOf('"', node.startIndex) + 1;
  const end = isHeredoc ? text.lastIndexOf("\n", closing) + 1 : node.endIndex - 1;

  const pieces: Piece[] = [];
  const addText = (until: number) => {
    const raw = text.slice(offset, until);
    if (!isHeredoc && raw.includes("\n")) throw new SourceError(source, offset - 1, "a string must end on its line");
    const literal = raw.replace(isHeredoc ? /\$\$\{|%%\{/g : /\$\$\{|%%\{|\\(u\w{4}|U\w{8}|.)/g, unescaped);
    if (literal) for (const line of isHeredoc ? literal.split(/(?<=\n)/) : [literal]) pieces.push(line);
  };
  for (const tag of tagsIn(node)) {
    addText(tag.endIndex - tag.text.trimStart().length);
    pieces.push(tag);
    offset = tag.endIndex;
  }
  addText(end);
  const stripped = pieces.map((piece, index) => withStripMarkers(piece, pieces[index - 1], pieces[index + 1]));
  return /^\s*<<-/.test(text.slice(node.startIndex, offset)) ? outdented(stripped) : stripped;
}

function unescaped(sequence: string, code: unknown): string {
  if (typeof code !== "string") return sequence.slice(1);
  return code.length > 1 ? String.fromCodePoint(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? sequence);
}

function withStripMarkers(piece: Piece, before: Piece | undefined, after: Piece | undefined): Piece {
  if (typeof piece !== "string") return piece;
  const trimmed = typeof before === "object" && before.text.endsWith("~}") ? piece.trimStart() : piece;
  return typeof after === "object" && /^\s*.\{~/.test(after.text) ? trimmed.trimEnd() : trimmed;
}

/** What `<<-` does: takes off the indentation that all lines share. Blank lines are left as they are. */
function outdented(pieces: Piece[]): Piece[] {
  const indents = pieces.map((piece, index) => {
    const before = pieces[index - 1] ?? "\n";
    if (typeof before !== "string" || !before.endsWith("\n")) return undefined;
    if (typeof piece !== "string") return 0;
    return piece.trim() === "" && piece.endsWith("\n") ? undefined : piece.length - piece.trimStart().length;
  });
  const shared = indents.reduce((least: number, indent) => Math.min(least, indent ?? least), Number.POSITIVE_INFINITY);
  return pieces.map((piece, i) =>
    typeof piece === "string" && indents[i] !== undefined ? piece.slice(shared) : piece,
  );
}

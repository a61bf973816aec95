import { trimEnd } from "./bytes.ts";
import { type Source, SourceError } from "./source.ts";

const KINDS = ["close", "string", "character", "number", "field", "variable", "word", "symbol"] as const;

export interface Token {
  readonly kind: "text" | "open" | "end of file" | (typeof KINDS)[number];
  readonly text: string;
  readonly at: number;
  /** White space comes before the token, which tells `.a.b` from `.a .b`. */
  readonly isSpaced?: boolean;
}

const SPACE = "[ \\t\\r\\n]";
const NAME = "[\\p{L}\\p{Nd}_]";
const IS_SPACE = new RegExp(SPACE);
const SPACES = new RegExp(`${SPACE}*`, "y");

/** What opens and closes an action. */
export interface Delimiters {
  readonly left: string;
  readonly right: string;
}

const literally = (text: string) => text.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&");

function patternsFor(delimiters: Delimiters) {
  const [left, right] = [literally(delimiters.left), literally(delimiters.right)];
  const digits = `(?:[eEpP][+-]\\d|${NAME})*`;
  const unsigned = `\\.?\\d${digits}(?:\\.${digits})?`;
  // One for each of the kinds, in their order.
  const kinds = [
    `(?<=${SPACE})-${right}|${right}`,
    '"[^"\\\\\\n]*(?:\\\\.[^"\\\\\\n]*)*"|`[^`]*`',
    "'(?:[^'\\\\\\n]|\\\\.)*'",
    `[+-]?${unsigned}(?:[+-]${unsigned})?`,
    `\\.${NAME}*`,
    `\\$${NAME}*`,
    `${NAME}+`,
    ":=|[=|(),]",
  ];
  return {
    open: new RegExp(`${left}(-${SPACE})?`, "g"),
    commentEnd: new RegExp(`(${SPACE}-)?${right}`, "y"),
    afterName: new RegExp(`${SPACE}|[.,|:()]|${right}|$`, "y"),
    token: new RegExp(kinds.map((pattern) => `(${pattern})`).join("|"), "uy"),
  };
}

/** The tokens of a template. Comments are left out, and so is the white space that `{{-` and `-}}` trim. */
export function* tokensOf(source: Source, delimiters: Delimiters): Generator<Token, void> {
  const { left, right } = delimiters;
  const patterns = patternsFor(delimiters);
  const { text } = source;
  let offset = 0;
  const look = (pattern: RegExp) => {
    pattern.lastIndex = offset;
    return pattern.exec(text);
  };
  const skipSpace = () => {
    const length = look(SPACES)?.[0].length ?? 0;
    offset += length;
    return length > 0;
  };

  function skipComment(start: number): void {
    const end = text.indexOf("*/", offset + 2);
    if (end < 0) throw new SourceError(source, start, "this comment is never closed");
    offset = end + 2;
    const close = look(patterns.commentEnd);
    if (!close) throw new SourceError(source, offset, `a comment must end in "*/${right}" or "*/ -${right}"`);
    offset += close[0].length;
    if (close[1]) skipSpace();
  }

  function nextInAction(start: number): Token {
    const isSpaced = skipSpace();
    const at = offset;
    const match = look(patterns.token);
    const kind = match && KINDS.find((_, index) => match[index + 1] !== undefined);
    if (!kind) {
      if (at === text.length) throw new SourceError(source, start, `this "${left}" is never closed`);
      throw new SourceError(source, at, /["`]/.test(text.charAt(at)) ? "this string is never closed" : stray(at));
    }
    offset += match[0].length;
    const isName = kind === "field" || kind === "variable" || kind === "word";
    if (isName && !look(patterns.afterName)) throw new SourceError(source, offset, stray(offset));
    return { kind, text: match[0], at, isSpaced };
  }

  const stray = (at: number) => `unexpected character ${JSON.stringify([...text.slice(at, at + 2)][0])}`;

  for (let open = look(patterns.open); open; open = look(patterns.open)) {
    const before = text.slice(offset, open.index);
    if (before) yield { kind: "text", text: open[1] ? trimEnd(before, IS_SPACE) : before, at: offset };
    offset = open.index + open[0].length;
    if (text.startsWith("/*", offset)) {
      skipComment(open.index);
      continue;
    }
    yield { kind: "open", text: left, at: open.index };
    let token: Token;
    do {
      token = nextInAction(open.index);
      yield token;
    } while (token.kind !== "close");
    if (token.text === `-${right}`) skipSpace();
  }
  if (offset < text.length) yield { kind: "text", text: text.slice(offset), at: offset };
}

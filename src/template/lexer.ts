import { trimEnd } from "./bytes.ts";
import { type Source, SourceError } from "./source.ts";

const KINDS = ["close", "string", "character", "number", "field", "variable", "word", "symbol"] as const;

export interface Token {
  readonly kind: "text" | "open" | "end of file" | (typeof KINDS)[number];
  readonly text: string;
  readonly at: number;
  /** White space stands before it, which is what tells `.a.b` from `.a .b`. */
  readonly isSpaced?: boolean;
}

const SPACE = "[ \\t\\r\\n]";
const NAME = "[\\p{L}\\p{Nd}_]";
const IS_SPACE = new RegExp(SPACE);
const SPACES = new RegExp(`${SPACE}*`, "y");
const OPEN = new RegExp(`\\[\\[(-${SPACE})?`, "g");
const COMMENT_END = new RegExp(`(${SPACE}-)?\\]\\]`, "y");
const AFTER_NAME = new RegExp(`${SPACE}|[.,|:()]|\\]\\]|$`, "y");

/** One group for each of the kinds, in their order. */
const TOKEN = new RegExp(
  [
    `(?<=${SPACE})-\\]\\]|\\]\\]`,
    '"[^"\\\\\\n]*(?:\\\\.[^"\\\\\\n]*)*"|`[^`]*`',
    "'(?:[^'\\\\\\n]|\\\\.)*'",
    `[+-]?\\.?\\d(?:[eE][+-]\\d|${NAME})*(?:\\.(?:[eE][+-]\\d|${NAME})*)?`,
    `\\.${NAME}*`,
    `\\$${NAME}*`,
    `${NAME}+`,
    ":=|[=|(),]",
  ]
    .map((pattern) => `(${pattern})`)
    .join("|"),
  "uy",
);

/** The tokens of a template. Comments are left out, and so is the white space that `[[-` and `-]]` trim. */
export function* tokensOf(source: Source): Generator<Token, void> {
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
    const close = look(COMMENT_END);
    if (!close) throw new SourceError(source, offset, 'a comment must end in "*/]]" or "*/ -]]"');
    offset += close[0].length;
    if (close[1]) skipSpace();
  }

  function nextInAction(start: number): Token {
    const isSpaced = skipSpace();
    const at = offset;
    const match = look(TOKEN);
    const kind = match && KINDS.find((_, index) => match[index + 1] !== undefined);
    if (!kind) {
      if (at === text.length) throw new SourceError(source, start, 'this "[[" is never closed');
      throw new SourceError(source, at, /["`]/.test(text.charAt(at)) ? "this string is never closed" : stray(at));
    }
    offset += match[0].length;
    const isName = kind === "field" || kind === "variable" || kind === "word";
    if (isName && !look(AFTER_NAME)) throw new SourceError(source, offset, stray(offset));
    return { kind, text: match[0], at, isSpaced };
  }

  const stray = (at: number) => `unexpected character ${JSON.stringify([...text.slice(at, at + 2)][0])}`;

  for (let open = look(OPEN); open; open = look(OPEN)) {
    const before = text.slice(offset, open.index);
    if (before) yield { kind: "text", text: open[1] ? trimEnd(before, IS_SPACE) : before, at: offset };
    offset = open.index + open[0].length;
    if (text.startsWith("/*", offset)) {
      skipComment(open.index);
      continue;
    }
    yield { kind: "open", text: "[[", at: open.index };
    let token: Token;
    do {
      token = nextInAction(open.index);
      yield token;
    } while (token.kind !== "close");
    if (token.text === "-]]") skipSpace();
  }
  if (offset < text.length) yield { kind: "text", text: text.slice(offset), at: offset };
}

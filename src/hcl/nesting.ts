import { MAX_DEPTH, TOO_DEEP } from "../model/limits.ts";
import { positionAt } from "../model/position.ts";

const inCode =
  /(?:#|\/\/)[^\n]*|\/\*[\s\S]*?(?:\*\/|$)|<<-?([\p{ID_Continue}-]+)\r?\n|"[^"\\$%\n]{0,200}"|["()[\]{}]/gu;
const inString = /\\.|\$\$\{|%%\{|[$%]\{|["\n]/g;
const inHeredoc = /\$\$\{|%%\{|[$%]\{|(?<=\n)[ \t]*([\p{ID_Continue}-]+)[ \t]*\r?(?=\n|$)/gu;

const OPENERS = new Set(["(", "[", "{", "${", "%{"]);

type Scope = "code" | "string" | { heredoc: string };

const LONG = 200;

/** The marks that open and close brackets, strings and heredocs, each with the depth of brackets after it. */
function* marksIn(text: string): Generator<{ start: number; end: number; depth: number; isInText: boolean }> {
  const scopes: Scope[] = [];
  let depth = 0;
  for (let offset = 0; ; ) {
    const scope = scopes.at(-1) ?? "code";
    const pattern = scope === "code" ? inCode : scope === "string" ? inString : inHeredoc;
    pattern.lastIndex = offset;
    const match = pattern.exec(text);
    if (!match) return;
    const [token, word] = match;
    const before = scopes.length;
    offset = pattern.lastIndex;

    if (OPENERS.has(token)) {
      scopes.push("code");
      depth++;
    } else if (scope === "code") {
      if (word) scopes.push({ heredoc: word });
      else if (token === '"') scopes.push("string");
      else if (")]}".includes(token) && scopes.pop()) depth--;
    } else if (scope === "string" ? token === '"' || token === "\n" : word === scope.heredoc) {
      scopes.pop();
    }
    if (scopes.length !== before) yield { start: match.index, end: offset, depth, isInText: scope !== "code" };
  }
}

/**
 * Returns a problem if HCL text nests too deeply. Brackets in strings, heredocs and comments do not count. This runs
 * before any parser sees the text, since parsers recurse.
 */
export function nestingProblem(text: string): string | undefined {
  for (const { start, depth } of marksIn(text)) {
    if (depth > MAX_DEPTH) return `${TOO_DEEP} (at line ${positionAt(text, start).line})`;
  }
  return undefined;
}

/** The same text, with spaces in place of each long stretch of a string or heredoc, except its first letter. */
export function withoutLongTexts(text: string): string {
  let [result, copied, previous] = ["", 0, 0];
  for (const { start, end, isInText } of marksIn(text)) {
    if (isInText && start - previous > LONG) {
      const blank = text.slice(previous + 1, start).replace(/[^\r\n]+/g, ({ length }) => " ".repeat(length));
      result += `${text.slice(copied, previous)}${text[previous] === "\n" ? "\n" : "_"}${blank}`;
      copied = start;
    }
    previous = end;
  }
  return result + text.slice(copied);
}

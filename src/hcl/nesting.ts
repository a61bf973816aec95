import { MAX_DEPTH, TOO_DEEP } from "../model/limits.ts";
import { positionAt } from "../model/position.ts";

const inCode = /(?:#|\/\/)[^\n]*|\/\*[\s\S]*?(?:\*\/|$)|<<-?([\p{ID_Continue}-]+)\r?\n|"[^"\\$%\n]*"|["()[\]{}]/gu;
const inString = /\\.|\$\$\{|%%\{|[$%]\{|["\n]/g;
const inHeredoc = /\$\$\{|%%\{|[$%]\{|(?<=\n)[ \t]*([\p{ID_Continue}-]+)[ \t]*\r?(?=\n|$)/gu;

const OPENERS = new Set(["(", "[", "{", "${", "%{"]);

type Scope = "code" | "string" | { heredoc: string };

/**
 * Says so if HCL text nests too deeply. Brackets in strings, heredocs and comments do not count.
 * This runs before any parser sees the text, since parsers recurse.
 */
export function nestingProblem(text: string): string | undefined {
  const scopes: Scope[] = [];
  let depth = 0;
  for (let offset = 0; ; ) {
    const scope = scopes.at(-1) ?? "code";
    const pattern = scope === "code" ? inCode : scope === "string" ? inString : inHeredoc;
    pattern.lastIndex = offset;
    const match = pattern.exec(text);
    if (!match) return undefined;
    const [token, word] = match;
    offset = pattern.lastIndex;

    if (OPENERS.has(token)) {
      scopes.push("code");
      if (++depth > MAX_DEPTH) return `${TOO_DEEP} (at line ${positionAt(text, match.index).line})`;
    } else if (scope === "code") {
      if (word) scopes.push({ heredoc: word });
      else if (token === '"') scopes.push("string");
      else if (")]}".includes(token) && scopes.pop()) depth--;
    } else if (scope === "string" ? token === '"' || token === "\n" : word === scope.heredoc) {
      scopes.pop();
    }
  }
}

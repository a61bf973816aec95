import { toBytes, toText } from "../bytes.ts";
import { type Functions, fn } from "../function.ts";
import { Pattern } from "../regexp.ts";
import { asNil, type List, strings } from "../values.ts";
import { withMustForms } from "./must.ts";

const matchesOf = (pattern: string, bytes: string, count: number) =>
  new Pattern(toText(pattern)).matches(toText(bytes), count);

const found = (pattern: string, bytes: string, count: number) =>
  matchesOf(pattern, bytes, count).map(({ groups }) => toBytes(groups[0] ?? ""));

function split(pattern: string, bytes: string, count: number): List {
  const matches = matchesOf(pattern, bytes, count);
  if (count === 0) return asNil(strings([]));
  if (pattern !== "" && bytes === "") return strings([""]);
  const text = toText(bytes);
  const parts: string[] = [];
  let last = { start: 0, end: 0 };
  for (const match of matches) {
    if (parts.length === count - 1) break;
    if (match.end > 0) parts.push(text.slice(last.end, match.start));
    last = match;
  }
  if (last.start < text.length) parts.push(text.slice(last.end));
  return strings(parts.map(toBytes));
}

const replacing = (isLiteral: boolean) =>
  fn(["string", "string", "string"], (pattern, bytes, replacement) =>
    toBytes(new Pattern(toText(pattern)).replace(toText(bytes), toText(replacement), { isLiteral })),
  );

export const regexFunctions: Functions = {
  regexQuoteMeta: fn(["string"], (text) => text.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&")),
  ...withMustForms({
    regexMatch: fn(["string", "string"], (pattern, text) => matchesOf(pattern, text, 1).length > 0),
    regexFind: fn(["string", "string"], (pattern, text) => found(pattern, text, 1)[0] ?? ""),
    regexFindAll: fn(["string", "string", "int"], (pattern, text, count) => {
      const all = strings(found(pattern, text, count));
      return all.length > 0 ? all : asNil(all);
    }),
    regexReplaceAll: replacing(false),
    regexReplaceAllLiteral: replacing(true),
    regexSplit: fn(["string", "string", "int"], split),
  }),
};

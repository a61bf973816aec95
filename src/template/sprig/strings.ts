import { checkCount, checkLength, joined, spend } from "../budget.ts";
import { charactersOf, toBytes, toText, trimEnd } from "../bytes.ts";
import { show } from "../format.ts";
import { type Functions, fail, fn, variadic } from "../function.ts";
import { quote } from "../literals.ts";
import { type Dict, isList, strings, type Value } from "../values.ts";

const present = (values: Value[]) => values.filter((value) => value !== null);

export function toStrings(value: Value): string[] {
  const items = present(isList(value) ? value : [value]);
  spend(items.length);
  return items.map(show);
}

/** Go's `strings.SplitN`, where a negative count means no limit. */
export function split(text: string, separator: string, count = -1): string[] {
  const parts = separator === "" ? charactersOf(text) : text.split(separator);
  checkCount(parts.length);
  if (count < 0 || parts.length <= count) return parts;
  return count === 0 ? [] : [...parts.slice(0, count - 1), parts.slice(count - 1).join(separator)];
}

function numbered(parts: string[]): Dict {
  spend(parts.length);
  return Object.assign(new Map(parts.map((part, index) => [`_${index}`, part])), { itemType: "string" });
}

export function replaceAll(text: string, old: string, replacement: string): string {
  const parts = old === "" ? ["", ...charactersOf(text), ""] : text.split(old);
  checkLength(text.length + (parts.length - 1) * (replacement.length - old.length));
  spend(parts.length / 8);
  return parts.join(replacement);
}

function repeat(count: number, text: string): string {
  if (count < 0) fail("the count must not be negative");
  checkLength(count * text.length);
  return text.repeat(count);
}

function indent(count: number, text: string): string {
  const margin = repeat(count, " ");
  return margin + replaceAll(text, "\n", `\n${margin}`);
}

export const trimSpace = (text: string): string => trimEnd(text.replace(/^\p{White_Space}+/u, ""), /\p{White_Space}/u);

export function trimAll(cutset: string, text: string): string {
  const unwanted = new Set(charactersOf(cutset));
  const characters = charactersOf(text);
  const isKept = (character: string) => !unwanted.has(character);
  return characters.slice(characters.findIndex(isKept), characters.findLastIndex(isKept) + 1).join("");
}

function substring(start: number, end: number, text: string): string {
  const [from, to] = start < 0 ? [0, end] : [start, end < 0 ? text.length : Math.min(end, text.length)];
  if (from > to || to > text.length) fail(`${start} to ${end} is outside a length of ${text.length}`);
  return text.slice(from, to);
}

/** At most `width` bytes that show the one at `offset`, with dots for what is cut off. */
function abbreviate(offset: number, width: number, text: string): string {
  if (width < 4 || (offset > 0 && width < 7) || text.length <= width) return text;
  const start = Math.min(offset, text.length - (width - 3));
  if (start <= 4) return `${text.slice(0, width - 3)}...`;
  return `...${abbreviate(0, width - 3, text.slice(start))}`;
}

function* wrappedLines(text: string, width: number, breaksWords: boolean): Generator<string> {
  let start = 0;
  while (text.length - start > width) {
    if (text[start] === " ") {
      start++;
      continue;
    }
    const lastSpace = text.slice(start, start + width + 1).lastIndexOf(" ");
    const isInWord = lastSpace < 0 && breaksWords;
    const end = isInWord ? start + width : text.indexOf(" ", start + Math.max(lastSpace, 0));
    if (end < 0) break;
    yield text.slice(start, end);
    start = isInWord ? end : end + 1;
  }
  yield text.slice(start);
}

const wrap = (width: number, newline: string, text: string, breaksWords: boolean) =>
  joined(wrappedLines(text, Math.max(width, 1), breaksWords), newline || "\n", (line) => line);

/** A function of whole characters, where the others work on bytes. */
export const onText = (change: (text: string) => string) => fn(["string"], (bytes) => toBytes(change(toText(bytes))));

export const stringFunctions: Functions = {
  trim: onText(trimSpace),
  trimAll: fn(["string", "string"], trimAll),
  trimall: fn(["string", "string"], trimAll),
  trimPrefix: fn(["string", "string"], (prefix, text) => (text.startsWith(prefix) ? text.slice(prefix.length) : text)),
  trimSuffix: fn(["string", "string"], (suffix, text) =>
    text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text,
  ),
  nospace: onText((text) => text.replace(/\p{White_Space}+/gu, "")),
  initials: onText((text) => text.match(/(?<!\P{White_Space})\P{White_Space}/gu)?.join("") ?? ""),

  contains: fn(["string", "string"], (part, text) => text.includes(part)),
  hasPrefix: fn(["string", "string"], (prefix, text) => text.startsWith(prefix)),
  hasSuffix: fn(["string", "string"], (suffix, text) => text.endsWith(suffix)),

  repeat: fn(["int", "string"], repeat),
  substr: fn(["int", "int", "string"], substring),
  trunc: fn(["int", "string"], (count, text) => (count < 0 ? text.slice(count) : text.slice(0, count))),
  abbrev: fn(["int", "string"], (width, text) => abbreviate(0, width, text)),
  abbrevboth: fn(["int", "int", "string"], abbreviate),
  wrap: fn(["int", "string"], (width, text) => wrap(width, "\n", text, false)),
  wrapWith: fn(["int", "string", "string"], (width, newline, text) => wrap(width, newline, text, true)),
  indent: fn(["int", "string"], indent),
  nindent: fn(["int", "string"], (count, text) => `\n${indent(count, text)}`),
  replace: fn(["string", "string", "string"], (old, replacement, text) => replaceAll(text, old, replacement)),
  plural: fn(["string", "string", "int"], (one, many, count) => (count === 1 ? one : many)),

  quote: variadic([], "any", (values) => joined(present(values), " ", (value) => quote(show(value)))),
  squote: variadic([], "any", (values) => joined(present(values), " ", (value) => `'${show(value)}'`)),
  cat: variadic([], "any", (values) => joined(present(values), " ", show)),
  toString: fn(["any"], show),
  toStrings: fn(["any"], (value) => (isList(value) && value.itemType === "string" ? value : strings(toStrings(value)))),
  join: fn(["string", "any"], (separator, value) => joined(toStrings(value), separator, (item) => item)),
  splitList: fn(["string", "string"], (separator, text) => strings(split(text, separator))),
  split: fn(["string", "string"], (separator, text) => numbered(split(text, separator))),
  splitn: fn(["string", "int", "string"], (separator, count, text) => numbered(split(text, separator, count))),
};

import type { Functions } from "../function.ts";
import { onText } from "./strings.ts";

/** Go changes case one character at a time, so `ß` has no upper case. */
const eachCharacter = (change: (text: string) => string) => (text: string) =>
  text.replace(/[ -~]+|./gsu, (part) => (change(part).length === part.length ? change(part) : part));

export const upper = eachCharacter((text) => text.toUpperCase());
export const lower = eachCharacter((text) => text.toLowerCase());

export const title = (text: string): string => text.replace(/(?<=^|[^\w\u0080-\u{10ffff}]|\p{White_Space})./gu, upper);

const CONNECTOR = "[_\\-\\p{White_Space}]";
const SMALL = "[\\p{Ll}\\p{Lt}\\p{Lm}]";
const LETTERS = `\\p{Lu}+(?!${SMALL})|\\p{Lu}?${SMALL}+|[^\\p{P}\\p{White_Space}\\p{N}\\p{Lu}\\p{Ll}]+`;
/** Digits end the word before them, unless small letters follow: `http2_server`, but `http_2xx`. */
const WORD = `(?:${LETTERS})(?:\\p{N}+(?!\\p{N}|${SMALL}))?|\\p{N}(?:\\p{N}|${SMALL})*`;
const PART = new RegExp(`(${CONNECTOR})|\\p{P}+|(${WORD})`, "gu");

const separatedBy = (separator: string) =>
  onText((text) => {
    let lastWordEnd = -1;
    return text.replace(PART, (part, connector, word, offset: number) => {
      if (!word) return connector ? separator : part;
      const isAttached = offset === lastWordEnd;
      lastWordEnd = offset + part.length;
      return (isAttached ? separator : "") + lower(part);
    });
  });

const CAMEL_WORD = new RegExp(
  `(^${CONNECTOR}*)?${CONNECTOR}?(\\p{Lu}+|(?!${CONNECTOR})[^])([^_\\-\\p{White_Space}]*)`,
  "gu",
);

const camelCase = (text: string) =>
  text.replace(CAMEL_WORD, (_, leading = "", start: string, rest: string) => {
    const [first = "", ...capitals] = start;
    return leading + upper(first) + lower(capitals.join("")) + rest;
  });

export const caseFunctions: Functions = {
  upper: onText(upper),
  lower: onText(lower),
  title: onText(title),
  untitle: onText((text) => text.replace(/(?<!\P{White_Space})./gu, lower)),
  swapcase: onText((text) => text.replace(/(\p{Ll}+)|\p{Lu}+/gu, (part, small) => (small ? upper(part) : lower(part)))),
  snakecase: separatedBy("_"),
  kebabcase: separatedBy("-"),
  camelcase: onText(camelCase),
};

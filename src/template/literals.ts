/** Go's literals: reading them from a template or a string, and writing a string as one. */
import { characterOf, codePointOf, hex, isStrayByte, sequenceOr, toBytes, toText } from "./bytes.ts";

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v", "\\": "\\" };
const LETTERS = new Map(Object.entries(ESCAPES).map(([letter, character]) => [character, letter]));

/** The bytes that a quoted or raw string literal stands for. */
export function unquote(literal: string): string {
  const body = toBytes(literal.slice(1, -1));
  if (literal.startsWith("`")) return body.replaceAll("\r", "");
  return body.replace(/\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-3][0-7]{2}|[\s\S])/g, (_, code: string) => {
    if (/^\d../.test(code)) return String.fromCharCode(Number.parseInt(code, 8));
    const number = Number.parseInt(code.slice(1), 16);
    if (code.length > 1) return code.startsWith("x") ? String.fromCharCode(number) : characterOf(number);
    const character = code === literal[0] ? code : ESCAPES[code];
    if (!character) throw new Error(`\\${code} is no escape; write \\\\ for a backslash, or use a raw \`string\``);
    return character;
  });
}

export const isPrintable = (character: string): boolean =>
  !isStrayByte(character) && /^[\p{L}\p{M}\p{N}\p{P}\p{S} ]$/u.test(toText(character));

const NOT_PLAIN = sequenceOr("[^ !#-&(-\\[\\]-~]");

/** Go's `strconv.Quote`. */
export function quote(bytes: string, { mark = '"', asciiOnly = false } = {}): string {
  const body = bytes.replace(NOT_PLAIN, (character) => {
    if (character === mark) return `\\${mark}`;
    if (LETTERS.has(character)) return `\\${LETTERS.get(character)}`;
    if (isPrintable(character) && !(asciiOnly && character.length > 1)) return character;
    if (character.length === 1) return `\\x${hex(character.charCodeAt(0), 2)}`;
    const code = codePointOf(character);
    return code > 0xffff ? `\\U${hex(code, 8)}` : `\\u${hex(code, 4)}`;
  });
  return mark + body + mark;
}

const INTEGER = /^([+-]?)(0x(?:_?[\da-f])+|0b(?:_?[01])+|0o(?:_?[0-7])+|0(?:_?[0-7])*|[1-9](?:_?\d)*)$/i;

/** An integer in any of Go's notations, if it fits 64 bits. A leading zero means octal. */
export function parseInteger(text: string, wrap = BigInt.asIntN): bigint | undefined {
  const [, sign, digits] = (text.length < 200 && INTEGER.exec(text)) || [];
  if (!digits) return undefined;
  const size = BigInt(digits.replaceAll("_", "").replace(/^0(?=\d)/, "0o"));
  const value = sign === "-" ? -size : size;
  return wrap(64, value) === value ? value : undefined;
}

/** A decimal number, if it fits a `float64`. */
export function parseFloat64(text: string): number | undefined {
  const number = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i.test(text) ? Number(text) : Number.NaN;
  return Number.isFinite(number) ? number : undefined;
}

const HEX_FLOAT = /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)$/i;

/** A `float64` as a template may write it: in decimal or hexadecimal, with underscores. */
export function parseFloatLiteral(literal: string): number | undefined {
  const text = literal.replaceAll("_", "");
  const [isHex, sign, whole, fraction = "", exponent] = HEX_FLOAT.exec(text) ?? [];
  if (!isHex) return parseFloat64(text);
  const size = Number(`0x${whole}${fraction}`) * 2 ** (Number(exponent) - 4 * fraction.length);
  return Number.isFinite(size) ? (sign === "-" ? -size : size) : undefined;
}

/** Whether Go parses a number that is no `int` or `float64`: a complex one, or one that only a `uint64` holds. */
export function isOtherNumber(text: string): boolean {
  if (!text.endsWith("i")) return parseInteger(text, BigInt.asUintN) !== undefined;
  const parts = text.slice(0, -1).split(/(?<=[^ep])(?=[+-])/i);
  return parts.every((part) => parseFloatLiteral(part) !== undefined);
}

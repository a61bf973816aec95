/**
 * A Go string is a sequence of bytes, which `len`, `trunc` and `b64dec` all show. So inside a template a string holds
 * one byte of UTF-8 in each character, and it becomes ordinary text again on the way out.
 */

const isAscii = (text: string) => !/[\u0080-\uffff]/.test(text);

export const toBuffer = (bytes: string): Buffer => Buffer.from(bytes, "latin1");
export const fromBuffer = (buffer: Uint8Array): string => Buffer.from(buffer).toString("latin1");

export const toBytes = (text: string): string => (isAscii(text) ? text : fromBuffer(Buffer.from(text)));
export const toText = (bytes: string): string => (isAscii(bytes) ? bytes : toBuffer(bytes).toString());

const NEXT = "[\\x80-\\xbf]";
const SEQUENCES = [
  `[\\xc2-\\xdf]${NEXT}`,
  `(?:\\xe0[\\xa0-\\xbf]|\\xed[\\x80-\\x9f]|[\\xe1-\\xec\\xee\\xef]${NEXT})${NEXT}`,
  `(?:\\xf0[\\x90-\\xbf]|\\xf4[\\x80-\\x8f]|[\\xf1-\\xf3]${NEXT})${NEXT}${NEXT}`,
].join("|");

/** Matches a whole UTF-8 sequence, or else one byte of the class. */
export const sequenceOr = (byteClass: string): RegExp => new RegExp(`${SEQUENCES}|${byteClass}`, "g");

const CHARACTER = sequenceOr("[^]");

/** The bytes of each character. A byte that is not valid UTF-8 counts as one. */
export const charactersOf = (bytes: string): string[] => bytes.match(CHARACTER) ?? [];

export const isStrayByte = (character: string): boolean => character.length === 1 && character >= "\x80";

export const codePointOf = (character: string): number => toText(character).codePointAt(0) ?? 0;

/** The bytes of a code point, or of U+FFFD if it is not valid. */
export const characterOf = (code: number): string =>
  toBytes(code >= 0 && code <= 0x10ffff ? String.fromCodePoint(code) : "\ufffd");

export const hex = (code: number, digits: number): string => code.toString(16).padStart(digits, "0");

/** Takes the characters that pass the test off one end of a string. A pattern that ends in `+$` would be quadratic. */
export function trimEnd(text: string, test: RegExp): string {
  let end = text.length;
  while (end > 0 && test.test(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}

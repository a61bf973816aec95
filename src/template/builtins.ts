/** The functions that Go's `text/template` brings. */
import { joined } from "./budget.ts";
import { codePointOf, hex, isStrayByte, sequenceOr } from "./bytes.ts";
import { show } from "./format.ts";
import { type Functions, fail, failing, fn, variadic } from "./function.ts";
import { isPrintable } from "./literals.ts";
import { sprint, sprintf } from "./printf.ts";
import { integerOf, isDict, isList, isTrue, Sized, typeOf, type Value, zeroItem } from "./values.ts";

/** Integers of all types compare with each other, and with nothing else. */
const comparable = (value: Value) => integerOf(value) ?? value;

const cannotCompare = (a: Value, b: Value) => fail(`cannot compare ${typeOf(a)} with ${typeOf(b)}`);
const isNil = (value: Value) => value === null || ((isList(value) || isDict(value)) && value.isNil === true);

function equals(a: Value, b: Value): boolean {
  if (a === null || b === null) return isNil(a) && isNil(b);
  const [left, right] = [comparable(a), comparable(b)];
  if (typeof left !== typeof right || isList(a) !== isList(b) || isDict(a) !== isDict(b)) cannotCompare(a, b);
  if (!isList(a) && !isDict(a)) return left === right;
  return isNil(a) || isNil(b) ? isNil(a) && isNil(b) : cannotCompare(a, b);
}

function isLess(a: Value, b: Value): boolean {
  const [left, right] = [comparable(a), comparable(b)];
  const isOrdered = typeof left === typeof right && ["bigint", "number", "string"].includes(typeof left);
  return isOrdered && left !== null && right !== null ? left < right : cannotCompare(a, b);
}

function index(value: Value, key: Value): Value {
  if (isDict(value)) {
    if (typeof key !== "string") fail(`the key of a dict must be a string, but is ${typeOf(key)}`);
    return value.has(key) ? (value.get(key) ?? null) : zeroItem(value);
  }
  if (!isList(value) && typeof value !== "string") fail(`cannot index ${typeOf(value)}`);
  const position = Number(integerOf(key) ?? fail(`a position must be an int, but is ${typeOf(key)}`));
  if (position < 0 || position >= value.length) fail(`position ${position} is outside a length of ${value.length}`);
  return isList(value) ? (value[position] ?? null) : new Sized("uint8", BigInt(value.charCodeAt(position)));
}

function lengthOf(value: Value): number {
  if (isDict(value)) return value.size;
  return isList(value) || typeof value === "string" ? value.length : fail(`${typeOf(value)} has no length`);
}

const escaper = (pattern: RegExp, replace: (character: string) => string) =>
  variadic([], "any", (args) => sprint(args.map((value) => value ?? "<no value>")).replace(pattern, replace));

const HTML: Record<string, string> = { "<": "&lt;", ">": "&gt;", "&": "&amp;", '"': "&#34;", "'": "&#39;" };

function inJavaScript(character: string): string {
  if ("\\'\"".includes(character)) return `\\${character}`;
  const isSafe = isStrayByte(character) || (character.length > 1 && isPrintable(character));
  return isSafe ? character : `\\u${hex(codePointOf(character), 4).toUpperCase()}`;
}

export const percentEncoded = (byte: string): string => `%${hex(byte.charCodeAt(0), 2).toUpperCase()}`;

export const builtins: Functions = {
  // The interpreter runs `and` and `or` itself when they have arguments, because they short-circuit.
  ...failing(["and", "or"], "takes at least 1 argument"),
  ...failing(["call"], "no value in a pack is a function"),
  not: fn(["any"], (value) => !isTrue(value)),
  len: fn(["any"], (value) => BigInt(lengthOf(value))),
  index: variadic(["any"], "any", (value, keys) => keys.reduce(index, value ?? fail("cannot index <nil>"))),

  eq: variadic(["any", "any"], "any", (a, b, more) => [b, ...more].some((other) => equals(a, other))),
  ne: fn(["any", "any"], (a, b) => !equals(a, b)),
  lt: fn(["any", "any"], isLess),
  le: fn(["any", "any"], (a, b) => isLess(a, b) || equals(a, b)),
  gt: fn(["any", "any"], (a, b) => !isLess(a, b) && !equals(a, b)),
  ge: fn(["any", "any"], (a, b) => !isLess(a, b)),

  print: variadic([], "any", sprint),
  println: variadic([], "any", (args) => `${joined(args, " ", show)}\n`),
  printf: variadic(["string"], "any", sprintf),
  html: escaper(/[<>&"'\0]/g, (character) => HTML[character] ?? "\xef\xbf\xbd"),
  js: escaper(sequenceOr("[\\0-\\x1f\\\\'\"<>&=]"), inJavaScript),
  urlquery: escaper(/[^\w.~-]/g, (byte) => (byte === " " ? "+" : percentEncoded(byte))),
};

import { type ParseErrorCode, printParseErrorCode, visit } from "jsonc-parser";
import { isTooDeep, TOO_DEEP } from "./limits.ts";
import { withoutBom } from "./text.ts";
import { isBag } from "./value.ts";

declare global {
  interface JSON {
    rawJSON(text: string): unknown;
  }
}

const LONG_NUMBER = /(?:^|[:,[])\s*-?\d{16}/;
/** Matches every number that may be past 2^53, and whatever looks like one inside a string. */
const LARGE_NUMBERS = /[:,[]\s*(-?(?:\d{16}|[\d.]+[eE])[\d.eE+-]*)/g;

/** Like `JSON.parse`, but takes a BOM, and an integer that a double cannot hold becomes a bigint. */
export function parseJson(text: string): unknown {
  const json = withoutBom(text);
  if (!LONG_NUMBER.test(json)) return JSON.parse(json);
  // A reviver is several times slower, so it runs only when two numbers round to the same double.
  const sources = new Map<number, string>();
  for (const [, source = ""] of `[${json}`.matchAll(LARGE_NUMBERS)) {
    if ((sources.get(Number(source)) ?? source) !== source) return JSON.parse(json, reviveInteger);
    sources.set(Number(source), source);
  }
  return withExactIntegers(JSON.parse(json), sources);
}

function withExactIntegers(value: unknown, sources: Map<number, string>): unknown {
  if (typeof value === "number") return exactInteger(value, sources.get(value));
  if (Array.isArray(value)) return value.map((item) => withExactIntegers(item, sources));
  if (isBag(value)) for (const key in value) value[key] = withExactIntegers(value[key], sources);
  return value;
}

const exactInteger = (value: number, source = "") =>
  !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value;

function reviveInteger(_key: string, value: unknown, context?: { source?: string }): unknown {
  return typeof value === "number" ? exactInteger(value, context?.source) : value;
}

/** Like `JSON.stringify`, but writes a bigint as a number. */
export function stringifyJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, undefined, indent);
  } catch {
    return JSON.stringify(value, (_key, item) => (typeof item === "bigint" ? JSON.rawJSON(`${item}`) : item), indent);
  }
}

/** Compact JSON with sorted keys: the same text for the same data. */
export function canonicalJson(value: unknown): string {
  if (typeof value === "bigint") return `${value}`;
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  if (!isBag(value)) return JSON.stringify(value) ?? "null";
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  const members = keys.sort().map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`);
  return `{${members.join(",")}}`;
}

/** An integer in the form that `parseJson` would give it. */
export const jsonInteger = (value: bigint): number | bigint =>
  Number.isSafeInteger(Number(value)) ? Number(value) : value;

/** What keeps a text from being a JSON object, if anything. It never quotes the text, which may be secret. */
export function jsonObjectProblem(text: string): string | undefined {
  const json = withoutBom(text);
  try {
    const value: unknown = JSON.parse(json);
    if (isTooDeep(value)) return TOO_DEEP;
    return isBag(value) ? undefined : "must hold a JSON object";
  } catch (error) {
    return error instanceof RangeError ? TOO_DEEP : syntaxProblem(json);
  }
}

/** The runtimes' own messages are not used: both quote the text, and Bun 1.5's gives no position. */
function syntaxProblem(json: string): string {
  let first: string | undefined;
  const onError = (code: ParseErrorCode, _offset: number, _length: number, line: number, column: number) => {
    const reason = printParseErrorCode(code).replace(/\B(?=[A-Z])/g, " ");
    first ??= `is not valid JSON: ${reason.toLowerCase()} at line ${line + 1}, column ${column + 1}`;
  };
  try {
    visit(json, { onError }, { disallowComments: true });
  } catch {
    first ??= TOO_DEEP;
  }
  return first ?? "is not valid JSON";
}

import { isTooDeep, TOO_DEEP } from "./limits.ts";
import { isBag } from "./value.ts";

declare global {
  interface JSON {
    rawJSON(text: string): unknown;
  }
}

const LONG_NUMBER = /(?:^|[:,[])\s*-?\d{16}/;

/** Like `JSON.parse`, but takes a BOM, and an integer that a double cannot hold becomes a bigint. */
export function parseJson(text: string): unknown {
  const json = text.charCodeAt(0) === 0xfeff ? text.slice(1) : text;
  // A reviver is several times slower, so it runs only when a number may need it.
  return LONG_NUMBER.test(json) ? JSON.parse(json, reviveInteger) : JSON.parse(json);
}

function reviveInteger(_key: string, value: unknown, context?: { source?: string }): unknown {
  if (typeof value !== "number" || Number.isSafeInteger(value)) return value;
  return context?.source && /^-?\d+$/.test(context.source) ? BigInt(context.source) : value;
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
  try {
    const value: unknown = JSON.parse(text.replace(/^\uFEFF/, ""));
    if (isTooDeep(value)) return TOO_DEEP;
    return isBag(value) ? undefined : "must hold a JSON object";
  } catch (error) {
    if (error instanceof RangeError) return TOO_DEEP;
    const reason = String(error instanceof Error ? error.message : error);
    return `is not valid JSON: ${reason.replace(/, (\.\.\.)?".*$/s, "")}`;
  }
}

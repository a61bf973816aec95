import { isBag } from "../model/value.ts";

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** An HCL string literal that means exactly `text`: nothing in it can start an interpolation or a directive. */
export function quote(text: string): string {
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `"${text.toWellFormed().replace(/[$%"\\\p{Cc}\ufeff]/gu, escaped)}"`;
}

/** JSON-like data as HCL. */
export function literal(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (!isBag(value)) return typeof value === "string" ? quote(value) : String(value);
  const members = Object.entries(value).map(([key, item]) => `${quote(key)} = ${literal(item)}`);
  return `{ ${members.join(", ")} }`;
}

/** HCL also has a JSON syntax, which is not the API's JSON and which the grammar does not read. */
export const isJsonSyntax = (text: string): boolean => /^\s*\{/.test(text);

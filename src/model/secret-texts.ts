/** Finds known secrets in text. */
import { isBag } from "./value.ts";

export const HIDDEN = "[secret]";
/** Shorter texts occur in any message by chance, so they are masked only in quotes. */
const SHORTEST = 4;
const SHORT_IN_QUOTES = /"([^"]{1,3})(?=")/g;
/** Searching for a secret all through another would take quadratic time where the text repeats itself. */
const LONGEST_OVERLAP = 64;
const SHORTEST_LINE = 8;

/** Every string and number inside a value. */
export function leavesOf(value: unknown): string[] {
  if (typeof value === "string" || typeof value === "number" || typeof value === "bigint") return [String(value)];
  return Array.isArray(value) || isBag(value) ? Object.values(value).flatMap(leavesOf) : [];
}

/** A function that replaces each of these secrets, in any form in which a server may quote it. */
export function hiding(secrets: readonly string[]): (text: string) => string {
  const forms = new Finder(secrets.flatMap(quotedForms));
  return (text) => {
    let [masked, offset] = ["", 0];
    for (const [start, end] of forms.matchesIn(text)) {
      if (start >= offset) masked += text.slice(offset, start) + HIDDEN;
      offset = end;
    }
    return (masked + text.slice(offset)).replace(SHORT_IN_QUOTES, (whole, form) =>
      forms.has(form) ? `"${HIDDEN}` : whole,
    );
  };
}

/** Finds many texts in one pass, so that the time does not grow with their number. Short ones are not looked for. */
export class Finder {
  readonly #texts: Set<string>;
  /** The lengths of the texts, longest first, by their first characters. */
  readonly #lengths = new Map<string, number[]>();

  constructor(texts: string[]) {
    this.#texts = new Set(texts);
    const long = texts.filter(({ length }) => length >= SHORTEST);
    for (const [start, alike] of Map.groupBy(long, (text) => text.slice(0, SHORTEST))) {
      this.#lengths.set(
        start,
        [...new Set(alike.map(({ length }) => length))].sort((a, b) => b - a),
      );
    }
  }

  has(text: string): boolean {
    return this.#texts.has(text);
  }

  /** Each match that reaches further than those before it. They may overlap. */
  *matchesIn(text: string): Generator<[start: number, end: number]> {
    for (let start = 0, reached = 0; start < text.length && this.#lengths.size > 0; start++) {
      const length = this.#lengths
        .get(text.slice(start, start + SHORTEST))
        ?.find(
          (length) =>
            start + length > reached && start + length <= text.length && this.has(text.slice(start, start + length)),
        );
      if (!length) continue;
      reached = start + length;
      yield [start, reached];
      start = Math.max(start, reached - LONGEST_OVERLAP);
    }
  }
}

/** The forms in which a server may quote a secret: whole, escaped, encoded, or one line or JSON value of it. */
function quotedForms(secret: string): string[] {
  const lines = secret.split("\n").map((line) => line.trim());
  const parts = [secret.trim(), ...lines.filter((line) => line.length >= SHORTEST_LINE), ...jsonValues(secret)];
  return [
    ...parts.flatMap((part) => [part, ...asJsonText(part)]),
    ...asUrlText(secret.toWellFormed()),
    ...(secret.length < SHORTEST ? [] : [Buffer.from(secret).toString("base64")]),
  ].filter(Boolean);
}

/** Go escapes `<`, `>` and `&` too. */
function asJsonText(text: string): string[] {
  const escaped = JSON.stringify(text).slice(1, -1);
  return [escaped, escaped.replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`)];
}

/** The text as it is escaped in one segment of a path, in several, and in a query. */
function asUrlText(text: string): string[] {
  const segment = encodeURIComponent(text);
  return [segment, segment.replaceAll("%2F", "/"), new URLSearchParams({ "": text }).toString().slice(1)];
}

function jsonValues(text: string): string[] {
  try {
    return /^\s*[{[]/.test(text) ? leavesOf(JSON.parse(text.trim())) : [];
  } catch {
    return [];
  }
}

import { isBag } from "../model/value.ts";
import { containsSecret, reveal, Secret } from "./secrets.ts";

/** Shorter texts occur in any message by chance, so they are masked only in quotes. */
const SHORTEST = 4;
const SHORT_IN_QUOTES = /"([^"]{1,3})(?=")/g;
/** Looking for a secret all through another would take quadratic time where the text repeats itself. */
const LONGEST_OVERLAP = 64;
const SHORTEST_LINE = 8;

/** Keeps the secrets of one operation out of text. The work is put off until there is a text to mask. */
export class Mask {
  readonly #marked: unknown[];
  #secrets: Finder | undefined;
  #forms: Finder | undefined;

  constructor(marked: unknown[]) {
    this.#marked = marked;
  }

  add(secret: string): void {
    this.#marked.push(new Secret(secret));
    this.#secrets = this.#forms = undefined;
  }

  get #texts(): string[] {
    return [...new Set(this.#marked.flatMap(secretTexts))].filter((text) => text.trim() !== "");
  }

  get isEmpty(): boolean {
    return !containsSecret(this.#marked);
  }

  isIn = (text: string): boolean => {
    this.#secrets ??= new Finder(this.#texts);
    return this.#secrets.has(text) || !this.#secrets.matchesIn(text).next().done;
  };

  apply = (text: string): string => {
    this.#forms ??= new Finder(this.#texts.flatMap(echoes));
    const forms = this.#forms;
    let [masked, offset] = ["", 0];
    for (const [start, end] of forms.matchesIn(text)) {
      if (start >= offset) masked += `${text.slice(offset, start)}[secret]`;
      offset = end;
    }
    return (masked + text.slice(offset)).replace(SHORT_IN_QUOTES, (whole, form) =>
      forms.has(form) ? '"[secret]' : whole,
    );
  };
}

/** Finds many texts in one pass, so that the time does not grow with their number. Short ones are not looked for. */
class Finder {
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

function secretTexts(value: unknown): string[] {
  if (value instanceof Secret) return leaves(reveal(value));
  return Array.isArray(value) || isBag(value) ? Object.values(value).flatMap(secretTexts) : [];
}

function leaves(value: unknown): string[] {
  if (typeof value === "string" || typeof value === "number") return [String(value)];
  return Array.isArray(value) || isBag(value) ? Object.values(value).flatMap(leaves) : [];
}

/** The forms in which a server may quote a secret: whole, escaped, encoded, or one line or JSON value of it. */
function echoes(secret: string): string[] {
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

/** As one segment of a path, as several, and in a query. */
function asUrlText(text: string): string[] {
  const segment = encodeURIComponent(text);
  return [segment, segment.replaceAll("%2F", "/"), new URLSearchParams({ "": text }).toString().slice(1)];
}

function jsonValues(text: string): string[] {
  try {
    return /^\s*[{[]/.test(text) ? leaves(JSON.parse(text.trim())) : [];
  } catch {
    return [];
  }
}

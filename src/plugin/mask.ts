import { isBag } from "../model/value.ts";
import { containsSecret, reveal, Secret } from "./secrets.ts";

/** Shorter texts occur in any message by chance, so they are masked only in quotes. */
const SHORTEST = 4;
const SHORTEST_LINE = 8;

/** Keeps the secrets of one operation out of text. The work is put off until there is a text to mask. */
export class Mask {
  readonly #marked: unknown[];
  #secrets: string[] | undefined;
  #forms: string[] | undefined;

  constructor(marked: unknown[]) {
    this.#marked = marked;
  }

  add(secret: string): void {
    this.#marked.push(new Secret(secret));
    this.#secrets = this.#forms = undefined;
  }

  get #texts(): string[] {
    this.#secrets ??= [...new Set(this.#marked.flatMap(secretTexts))].filter((text) => text.trim() !== "");
    return this.#secrets;
  }

  get isEmpty(): boolean {
    return !containsSecret(this.#marked);
  }

  isIn = (text: string): boolean =>
    this.#texts.some((secret) => (secret.length < SHORTEST ? text === secret : text.includes(secret)));

  apply = (text: string): string => {
    this.#forms ??= [...new Set(this.#texts.flatMap(echoes))].sort((a, b) => b.length - a.length);
    return this.#forms.reduce(
      (masked, form) =>
        form.length < SHORTEST ? masked.replaceAll(`"${form}"`, '"[secret]"') : masked.replaceAll(form, "[secret]"),
      text,
    );
  };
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

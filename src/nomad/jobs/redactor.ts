import { isBag } from "../../model/value.ts";

const HIDDEN = "[secret]";
const SHORTEST_ECHO = 4;
const SHORTEST_PART = 6;
/** Matches a quoted value. The first alternative skips a parameter's name, which Nomad quotes too. */
const QUOTED = /Invalid value for "\w+" parameter|"((?:[^"\\\n]|\\.)*)"/g;
export const WORD = /[\p{L}\p{N}]+/gu;
export const wordsOf = (text: string) => text.match(WORD) ?? [];

export function leavesOf(value: unknown): string[] {
  if (Array.isArray(value) || isBag(value)) return Object.values(value).flatMap(leavesOf);
  return value === undefined || value === null ? [] : [String(value)];
}

/**
 * Hides what may have been made from a secret. A jobspec can slice or encode a secret into something that no search
 * would find, so once there is any, a value is shown only if the program has each of its words in clear.
 */
export class Redactor {
  /** The live job may hold secrets that the program does not have: former ones, or someone else's. */
  distrustsLive = false;
  readonly #mask: (text: string) => string;
  readonly #sources: unknown[];
  #found: { hasSecrets: boolean; clearWords: Set<string> } | undefined;

  /** `mask` hides the secrets themselves, and `sources` are the inputs that the old and new jobs are made from. */
  constructor(mask: (text: string) => string, ...sources: unknown[]) {
    this.#mask = mask;
    this.#sources = sources;
  }

  get hasSecrets(): boolean {
    return this.#examine().hasSecrets;
  }

  /** For a job whose inputs are not at hand, so that any of its values may be a secret. */
  static hidingAll(): Redactor {
    return new Redactor(() => HIDDEN);
  }

  /** For a value of the program's job. */
  hides(value: string): boolean {
    return this.hasSecrets && !this.isClear(value);
  }

  /** For a value of the live job. */
  hidesLive(value: string): boolean {
    return (this.hasSecrets || this.distrustsLive) && !this.isClear(value);
  }

  isClear(value: string): boolean {
    const words = wordsOf(value);
    return value === "" || (words.length > 0 && words.every((word) => this.#examine().clearWords.has(word)));
  }

  /** Masks a message of Nomad's, which puts values in quotes. */
  quoted(message: string, hides = (value: string) => this.hides(value)): string {
    return message.replace(QUOTED, (whole, value) => (value && hides(value) ? `"${HIDDEN}"` : whole));
  }

  /** Masks a task's output, which may echo any value that the task was given, or a part such as a URL's password. */
  echoed(output: string, given: unknown): string {
    const partsOf = (value: string) =>
      [...value.split(/[\s"'=]+/), ...value.split(/[\s"'=:@/?&;,]+/)].filter(({ length }) => length >= SHORTEST_PART);
    return [...new Set(leavesOf(given).flatMap((value) => [value, ...partsOf(value)]))]
      .filter((part) => part.length >= SHORTEST_ECHO && this.hidesLive(part))
      .sort((a, b) => b.length - a.length)
      .reduce((text, part) => text.replaceAll(part, HIDDEN), output);
  }

  /** Put off until it is needed, since a refresh that finds no drift has nothing to hide. */
  #examine() {
    if (this.#found) return this.#found;
    const text = leavesOf(this.#sources)
      .map((leaf) => `"${leaf}"`)
      .join("\n");
    const masked = this.#mask(text);
    this.#found = { hasSecrets: masked !== text, clearWords: new Set(wordsOf(masked.replaceAll(HIDDEN, " "))) };
    return this.#found;
  }
}

import { isBag } from "../../model/value.ts";

const HIDDEN = "[secret]";
const SHORTEST_ECHO = 6;
/** The first form quotes the name of a function's parameter, which is no value. */
const QUOTED = /Invalid value for "\w+" parameter|"((?:[^"\\\n]|\\.)*)"/g;
const wordsOf = (text: string) => text.match(/[\p{L}\p{N}]+/gu) ?? [];

function leavesOf(value: unknown): string[] {
  if (Array.isArray(value) || isBag(value)) return Object.values(value).flatMap(leavesOf);
  return value === undefined || value === null ? [] : [String(value)];
}

/**
 * Hides what may have been made from a secret. A jobspec can slice or encode a secret into something that no search
 * would find, so once there is any, a value is shown only if the program has each of its words in clear.
 */
export class Redactor {
  /** Absent when there is no secret. */
  readonly #clear: Set<string> | undefined;

  /** `mask` hides the secrets themselves, and `sources` are the inputs that the old and new jobs are made from. */
  constructor(mask: (text: string) => string, ...sources: unknown[]) {
    const texts = leavesOf(sources).map((leaf) => `"${leaf}"`);
    const masked = texts.map(mask);
    const hasSecrets = masked.some((text, index) => text !== texts[index]);
    this.#clear = hasSecrets ? new Set(masked.flatMap((text) => wordsOf(text.replaceAll(HIDDEN, " ")))) : undefined;
  }

  hides(value: string): boolean {
    const clear = this.#clear;
    if (!clear || value === "") return false;
    const words = wordsOf(value);
    return words.length === 0 || words.some((word) => !clear.has(word));
  }

  /** Nomad's own words, which put values in quotes. */
  quoted(message: string): string {
    return message.replace(QUOTED, (whole, value) => (value && this.hides(value) ? `"${HIDDEN}"` : whole));
  }

  /** A task's output, which may echo any of these values that the task was given. */
  echoed(output: string, given: unknown): string {
    if (!this.#clear) return output;
    return leavesOf(given)
      .flatMap((value) => [value, ...value.split(/[\s"'=]+/)])
      .filter((part) => part.length >= SHORTEST_ECHO && this.hides(part))
      .sort((a, b) => b.length - a.length)
      .reduce((text, part) => text.replaceAll(part, HIDDEN), output);
  }
}

/** Passes on a call to Nomad, whose refusal may quote the job. */
export async function withRedactedErrors<T>(redactor: Redactor, call: Promise<T>): Promise<T> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof Error) error.message = redactor.quoted(error.message);
    throw error;
  }
}

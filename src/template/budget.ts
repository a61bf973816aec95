/** The limits that keep an untrusted template from running or growing without end. */
import { MAX_DEPTH, MAX_ENTRIES, MAX_TEXT_BYTES, TOO_DEEP, TOO_MANY } from "../model/limits.ts";

const MAX_STEPS = 5_000_000;
const BYTES_PER_STEP = 16;

export class LimitError extends Error {}

let current: Budget | undefined;

/** The steps that are left to one render. Steps are counted instead of time, so every machine refuses the same packs. */
export class Budget {
  steps = MAX_STEPS;

  /** Charges this budget for what `work` spends. Rendering is synchronous, so renders never interleave. */
  pay<T>(work: () => T): T {
    const outer = current;
    current = this;
    try {
      return work();
    } finally {
      current = outer;
    }
  }
}

export function spend(steps: number): void {
  if (!current) return;
  current.steps -= steps;
  if (current.steps < 0) throw new LimitError("rendering takes more than the limit of 5,000,000 steps");
}

export const spendOnBytes = (count: number): void => spend(count / BYTES_PER_STEP);

/** Call this before making a string of this length. */
export function checkLength(length: number): void {
  if (length > MAX_TEXT_BYTES) throw new LimitError("the text grows past the limit of 16 MiB");
}

/** Call this before making a list or dict of this size. */
export function checkCount(count: number): void {
  if (count > MAX_ENTRIES) throw new LimitError(`a list or dict gets ${TOO_MANY}`);
}

/** Counts one level of nesting in a value. A dict can hold itself, and a list can hold another many times over. */
export function deeper(depth: number): number {
  spend(1);
  if (depth > MAX_DEPTH) throw new LimitError(`a value ${TOO_DEEP}`);
  return depth + 1;
}

/** Joins what `write` gives for each item, and stops as soon as that is too long. */
export function joined<T>(items: Iterable<T>, separator: string, write: (item: T) => string): string {
  let text: string | undefined;
  for (const item of items) {
    const part = write(item);
    spend(1);
    spendOnBytes(part.length);
    text = text === undefined ? part : text + separator + part;
    checkLength(text.length);
  }
  return text ?? "";
}

import type { PartialState } from "./partial.ts";

/** A failure, worded for the user and free of secrets. With `partial`, the object exists and is to be saved. */
export class Failure extends Error {
  readonly partial: PartialState | undefined;
  /** The message without its opening "Could not …". */
  readonly reason: string;

  /** The `cause` is not masked. It tells the kind of a failure, and is never shown. */
  constructor(message: string, partial?: PartialState, cause?: unknown, reason = message) {
    super(message, { cause });
    this.partial = partial;
    this.reason = reason;
  }
}

/** What went wrong, without a stack. A fault of the provider's own says so. */
export function reasonFor(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const isBug = error instanceof TypeError || error instanceof ReferenceError;
  return isBug ? `${error.message}. This is a bug in Steppe; please report it.` : error.message;
}

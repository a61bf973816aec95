/** What the checks may ask of the cluster. */
import { Refusal, Unreachable } from "../../../model/errors.ts";
import type { JobContext } from "../fields.ts";
import type { JobHandle } from "../handle.ts";

export interface Surroundings {
  readonly handle: JobHandle;
  readonly context: JobContext;
}

/** A check that the token may not make, or that the server cannot answer, is skipped. */
export function skipIfRefused(error: unknown): undefined {
  if (error instanceof Refusal || error instanceof Unreachable) return undefined;
  throw error;
}

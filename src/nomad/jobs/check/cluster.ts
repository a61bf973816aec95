/** What the checks may ask of the cluster and of the run. */
import { Refusal, Unreachable } from "../../../model/errors.ts";
import type { JobContext } from "../fields.ts";
import type { JobHandle } from "../handle.ts";
import { Run } from "./run.ts";

export interface CheckContext {
  readonly handle: JobHandle;
  readonly context: JobContext;
  readonly run: Run;
}

export const checkContextOf = (handle: JobHandle, context: JobContext): CheckContext => ({
  handle,
  context,
  run: new Run(context.ownership),
});

/** A check that the token may not make, or that the server cannot answer, is skipped. */
export function skipIfRefused(error: unknown): undefined {
  if (error instanceof Refusal || error instanceof Unreachable) return undefined;
  throw error;
}

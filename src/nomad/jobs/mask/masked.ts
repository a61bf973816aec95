import type { Log } from "../../../model/context.ts";
import { Cancelled, Unreachable } from "../../../model/errors.ts";
import type { JobMask } from "./job-mask.ts";

/** Runs `work` so that all that it logs or throws passes through the mask. */
export async function masked<Context extends { log: Log }, T>(
  mask: JobMask,
  context: Context,
  work: (context: Context) => Promise<T>,
): Promise<T> {
  const at = (severity: keyof Log) => (message: string) => context.log[severity](mask.text(message));
  try {
    return await work({ ...context, log: { status: at("status"), info: at("info"), warn: at("warn") } });
  } catch (error) {
    // These two errors quote no job, and the plugin recognises them by their type.
    if (!(error instanceof Error) || error instanceof Unreachable || error instanceof Cancelled) throw error;
    const message = mask.text(error.message);
    throw message === error.message ? error : new Error(message, { cause: error });
  }
}

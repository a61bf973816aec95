import type { Operation } from "../model/context.ts";
import { advise } from "./client.ts";
import { backOff, sleep } from "./concurrency.ts";

const LONGEST_PAUSE_MILLISECONDS = 500;

/**
 * Paces a loop that polls. Each call shows what is in the way and pauses, or gives false once the time is up.
 * If the operation ends first, its error names that obstacle.
 */
export function poller({ log, signal }: Operation, seconds: number, advice?: string) {
  const deadline = Date.now() + seconds * 1000;
  let attempt = 0;
  return async (obstacle: string): Promise<boolean> => {
    if (Date.now() > deadline) return false;
    log.status(`waiting: ${obstacle}`);
    await sleep(Math.min(backOff(attempt++), LONGEST_PAUSE_MILLISECONDS), signal).catch((reason: Error) => {
      throw new Error(`${reason.message}: ${advice ? advise(obstacle, advice) : obstacle}`);
    });
    return true;
  };
}

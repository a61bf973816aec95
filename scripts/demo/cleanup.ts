import { constants } from "node:os";
import { descendants, killAll, processTable } from "../agents/processes.ts";
import { say } from "../run.ts";

interface Stoppable {
  stop(): Promise<void>;
}

/** Registers something that is still starting for cleanup, and returns it. */
export type Own = <T extends Stoppable>(starting: Promise<T>) => Promise<T>;

/**
 * Runs `work`, and stops all that it owns when it ends, fails or is interrupted. `files` go last, when no process is
 * left to write them again. Work that returns `"keep"` leaves it all running.
 */
export async function withCleanup(
  files: Stoppable,
  work: (own: Own, interrupted: AbortSignal) => Promise<"keep" | "stop">,
) {
  const owned: Promise<Stoppable>[] = [];
  const interruption = new AbortController();
  const own: Own = (starting) => {
    owned.push(starting);
    return starting;
  };
  const interrupted = new Promise<"stop">((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
      process.on(signal, () => {
        if (interruption.signal.aborted) return;
        say("\nInterrupted. Cleaning up.");
        process.exitCode = 128 + constants.signals[signal];
        interruption.abort();
        resolve("stop");
      });
    }
  });

  let outcome = "stop";
  try {
    outcome = await Promise.race([interrupted, work(own, interruption.signal)]);
  } finally {
    if (outcome === "stop") await stopAll(owned).finally(files.stop);
  }
  // The interrupted work may still be waiting for something.
  if (interruption.signal.aborted) process.exit();
}

async function stopAll(owned: Promise<Stoppable>[]) {
  // Pulumi's plugins have process groups of their own, and lose their parent if Pulumi ends first.
  const family = descendants(await processTable(), [process.pid]);
  // The interrupted work may go on to start one more.
  for (let starting = owned.pop(); starting; starting = owned.pop()) {
    await starting.then((each) => each.stop()).catch(() => undefined);
  }
  await killAll(family);
}

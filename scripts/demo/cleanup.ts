import { constants } from "node:os";
import { descendants, kill, processTable } from "../agents/daemon.ts";
import { say } from "../run.ts";

interface Stoppable {
  stop(): Promise<void>;
}

/** Takes charge of something that is still starting, and passes it on. */
export type Own = <T extends Stoppable>(starting: Promise<T>) => Promise<T>;

/**
 * Runs `work`, and stops all that it owns when it ends, fails or is interrupted.
 * Work that returns `"keep"` leaves it all running.
 */
export async function withCleanup(work: (own: Own, interrupted: AbortSignal) => Promise<"keep" | "stop">) {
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
    if (outcome === "stop") await stopAll(owned);
  }
  // The interrupted work may still be waiting for something.
  if (interruption.signal.aborted) process.exit();
}

async function stopAll(owned: Promise<Stoppable>[]) {
  // Pulumi's plugins have process groups of their own, and lose their parent if Pulumi ends first.
  const family = descendants(await processTable(), [process.pid]);
  for (const starting of owned.toReversed()) await starting.then((each) => each.stop()).catch(() => undefined);
  for (const pid of descendants(await processTable(), family)) if (pid !== process.pid) kill(pid);
}

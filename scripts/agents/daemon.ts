import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { withoutClusterVariables } from "../environment.ts";
import { run } from "../run.ts";

/** A server process that owns a scratch directory. */
export interface Daemon {
  pid: number;
  /** All that it has printed. */
  log(): string;
  isAlive(): boolean;
  /** Ends it and every process under it, and removes the directory. */
  stop(): Promise<void>;
  /** Lets it outlive this process. The directory is removed once it ends. */
  keep(): void;
}

// Its stdin closes when this process ends, however that happens. It then ends the server, unless told otherwise.
const watchdogScript = `read -r order
[ "$order" = stopped ] && exit
[ "$order" = kept ] || kill "$1"
while ps -o stat= -p "$1" | grep -qv Z; do sleep 1; done
rm -rf "$2"`;

export async function startDaemon(
  command: string,
  args: string[],
  directory: string,
  graceMs: number,
): Promise<Daemon> {
  const logFile = join(directory, "agent.log");
  const output = openSync(logFile, "w");
  // Its own process group, so that Ctrl-C leaves it up for whoever still has to clean up against it.
  const child = spawn(command, args, {
    cwd: directory,
    detached: true,
    stdio: ["ignore", output, output],
    env: { ...withoutClusterVariables(process.env), CHECKPOINT_DISABLE: "1", TMPDIR: directory },
  });
  closeSync(output);
  await once(child, "spawn");
  const pid = Number(child.pid);
  const exited = once(child, "exit");
  const watchdog = spawn("sh", ["-c", watchdogScript, "watchdog", String(pid), directory], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const watchdogExited = once(watchdog, "exit");
  const isAlive = () => child.exitCode === null && child.signalCode === null;

  async function stop() {
    if (isAlive()) {
      // Nomad's executors leave its process group, so they are found by descent.
      const family = descendants(await processTable(), [pid]);
      child.kill("SIGTERM");
      await Promise.race([exited, sleep(graceMs, undefined, { ref: false })]);
      for (const survivor of descendants(await processTable(), family)) kill(survivor);
      await exited;
    }
    watchdog.stdin.end("stopped\n");
    await watchdogExited;
    // A killed Nomad client leaves its tasks' secrets directories mounted, and those cannot be removed.
    await rm(directory, { recursive: true, force: true }).catch(() => undefined);
  }

  let stopping: Promise<void> | undefined;
  return {
    pid,
    isAlive,
    log: () => readFileSync(logFile, "utf8"),
    stop: () => (stopping ??= stop()),
    keep() {
      watchdog.stdin.end("kept\n");
      child.unref();
      watchdog.unref();
    },
  };
}

/** The parent of each live process. */
export async function processTable(): Promise<Map<number, number>> {
  const listing = await run("ps", ["-A", "-o", "pid=,ppid=,stat="], { detached: true });
  const rows = [...listing.matchAll(/(\d+) +(\d+) +[^Z\s]/g)];
  return new Map(rows.map(([, pid, parent]) => [Number(pid), Number(parent)]));
}

/** Those of `roots` that are alive, and all processes under them. */
export function descendants(table: Map<number, number>, roots: number[]): number[] {
  const found = new Set(roots.filter((pid) => table.has(pid)));
  for (const ancestor of found) {
    for (const [pid, parent] of table) if (parent === ancestor) found.add(pid);
  }
  return [...found];
}

export function kill(pid: number) {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It ended by itself in the meantime.
  }
}

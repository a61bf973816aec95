import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { withoutClusterVariables } from "../environment.ts";
import { endServer, removeDirectory } from "./processes.ts";

/** A server process that owns a scratch directory. */
export interface Daemon {
  pid: number;
  /** All that the server has printed. */
  log(): string;
  isAlive(): boolean;
  /** Ends the server and every process under it, and removes the directory. */
  stop(): Promise<void>;
  /** Kills the server at once, and leaves the directory to the one that is started in its place. */
  crash(): Promise<void>;
  /** Lets the server outlive this process. The directory is removed once the server ends. */
  keep(): void;
}

// The watchdog's stdin closes however this process ends. It then ends the server, unless told otherwise.
const watchdogScript = `read -r order
[ "$order" = stopped ] && exit
[ "$order" = kept ] || exec "$4" --experimental-strip-types "$5" "$1" "$2" "$3"
while ps -o stat= -p "$1" | grep -qv Z; do sleep 1; done
rm -rf "$2"`;

export async function startDaemon(
  command: string,
  args: string[],
  directory: string,
  graceMs: number,
  env: NodeJS.ProcessEnv = {},
): Promise<Daemon> {
  const logFile = join(directory, "agent.log");
  const output = openSync(logFile, "w");
  // The server gets its own process group, so that Ctrl-C leaves it up for the cleanup that still needs it.
  const child = spawn(command, args, {
    cwd: directory,
    detached: true,
    stdio: ["ignore", output, output],
    env: { ...withoutClusterVariables(process.env), CHECKPOINT_DISABLE: "1", TMPDIR: directory, ...env },
  });
  closeSync(output);
  await once(child, "spawn");
  const pid = Number(child.pid);
  const exited = once(child, "exit");
  const orders = [String(pid), directory, String(graceMs), process.execPath, join(import.meta.dirname, "orphan.ts")];
  const watchdog = spawn("sh", ["-c", watchdogScript, "watchdog", ...orders], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const watchdogExited = once(watchdog, "exit");
  const isAlive = () => child.exitCode === null && child.signalCode === null;

  async function end(how: () => unknown) {
    await how();
    await exited;
    watchdog.stdin.end("stopped\n");
    await watchdogExited;
  }

  let ending: Promise<void> | undefined;
  return {
    pid,
    isAlive,
    log: () => readFileSync(logFile, "utf8"),
    stop: () => (ending ??= end(() => (isAlive() ? endServer(pid, directory, graceMs) : removeDirectory(directory)))),
    crash: () => (ending ??= end(() => child.kill("SIGKILL"))),
    keep() {
      watchdog.stdin.end("kept\n");
      child.unref();
      watchdog.unref();
    },
  };
}

import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { say } from "./run.ts";

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** The last work that this process has queued for each path. */
const queues = new Map<string, Promise<unknown>>();

/** Runs `work` while nothing else works on `path`, in any process. A lock whose holder has died is taken over. */
export function withLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  const start = () => withLockFile(path, work);
  const result = queues.get(path)?.then(start, start) ?? start();
  queues.set(path, result);
  return result;
}

async function withLockFile<T>(path: string, work: () => Promise<T>): Promise<T> {
  const lock = `${path}.lock`;
  await mkdir(dirname(lock), { recursive: true });
  for (let tries = 1; !(await acquire(lock)); tries++) {
    if (tries === 100) say(`Waiting for process ${await holderOf(lock)}, which is making ${path}`);
    await sleep(100);
  }
  try {
    return await work();
  } finally {
    await rm(lock, { force: true });
  }
}

/** The holder is empty for a lock that has just been taken or released. */
const holderOf = (lock: string) => readFile(lock, "utf8").catch(() => "");

async function acquire(lock: string): Promise<boolean> {
  try {
    await writeFile(lock, String(process.pid), { flag: "wx" });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    const holder = await holderOf(lock);
    // This process queues for its own locks, so one in its name was left by an earlier process with the same ID.
    if (!holder || (Number(holder) !== process.pid && isRunning(Number(holder)))) return false;
    // If two processes saw the dead holder, the slower must not remove the lock that the faster has taken since.
    await withLock(lock, async () => {
      if ((await holderOf(lock)) === holder) await rm(lock);
    });
    return false;
  }
}

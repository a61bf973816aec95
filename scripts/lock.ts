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

/** Runs `work` while no other process works on `path`. A lock whose holder has died is taken over. */
export async function withLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  const lock = `${path}.lock`;
  await mkdir(dirname(lock), { recursive: true });
  for (let tries = 1; !(await acquire(lock)); tries++) {
    if (tries === 600) say(`Waiting for another process to release ${lock}. If there is none, remove it.`);
    await sleep(100);
  }
  try {
    return await work();
  } finally {
    await rm(lock, { force: true });
  }
}

/** Empty for a lock that has just been taken or released. */
const holderOf = (lock: string) => readFile(lock, "utf8").catch(() => "");

async function acquire(lock: string): Promise<boolean> {
  try {
    await writeFile(lock, String(process.pid), { flag: "wx" });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    const holder = await holderOf(lock);
    if (!holder || isRunning(Number(holder))) return false;
    // Of two that both saw the dead holder, the slower must not remove the lock that the faster has taken since.
    await withLock(lock, async () => {
      if ((await holderOf(lock)) === holder) await rm(lock);
    });
    return false;
  }
}

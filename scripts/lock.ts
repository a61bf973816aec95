import { mkdir, readlink, rm, symlink } from "node:fs/promises";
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

async function acquire(lock: string): Promise<boolean> {
  try {
    // A symbolic link is made and given its content in one step.
    await symlink(String(process.pid), lock);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    const holder = await readlink(lock).catch(() => undefined);
    if (!holder || isRunning(Number(holder))) return false;
    // Of two that both saw the dead holder, the slower must not remove the lock that the faster has taken since.
    await withLock(lock, async () => {
      if ((await readlink(lock).catch(() => undefined)) === holder) await rm(lock);
    });
    return false;
  }
}

/** Ending a server with all that it has started. */
import { readFile, realpath, rm } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { run } from "../run.ts";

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

function signal(pid: number, name: NodeJS.Signals) {
  try {
    process.kill(pid, name);
  } catch {
    // The process ended by itself in the meantime.
  }
}

/** Kills these processes and all under them, but not this one, and waits until they are gone. */
export async function killAll(roots: number[]): Promise<void> {
  for (let left = roots; ; await sleep(20)) {
    const table = await processTable();
    left = descendants(table, left).filter((pid) => pid !== process.pid);
    if (left.length === 0) return;
    for (const pid of left) signal(pid, "SIGKILL");
  }
}

/** Gives a server this long to shut down in order, kills what is left of it, and removes its directory. */
export async function endServer(pid: number, directory: string, graceMs: number): Promise<void> {
  // Nomad's executors leave its process group, so they are found by descent, while it is still their parent.
  let family = descendants(await processTable(), [pid]);
  if (graceMs > 0 && family.includes(pid)) signal(pid, "SIGTERM");
  for (const deadline = Date.now() + graceMs; family.includes(pid) && Date.now() < deadline; ) {
    await sleep(200);
    family = descendants(await processTable(), family);
  }
  await killAll(family);
  await removeDirectory(directory);
}

/** A Nomad client that runs as root on Linux mounts its tasks' secrets directories, and a killed one leaves them so. */
export async function removeDirectory(directory: string): Promise<void> {
  const inside = `${await realpath(directory).catch(() => directory)}/`;
  const mounts = (await readFile("/proc/mounts", "utf8").catch(() => "")).split("\n").map((line) => line.split(" ")[1]);
  for (const point of mounts.toReversed()) {
    if (point?.startsWith(inside)) await run("umount", ["-l", point], { detached: true });
  }
  await rm(directory, { recursive: true, force: true });
}

import { readdirSync, readFileSync } from "node:fs";

const IN_FLIGHT = 16;

/** One round's figures, by name. */
export type Figures = Record<string, number>;

export async function timed<T>(work: () => Promise<T>): Promise<[milliseconds: number, result: T]> {
  const start = performance.now();
  const result = await work();
  return [performance.now() - start, result];
}

/** Maps the items with a fixed number of calls in flight. */
export async function inFlight<T, U>(items: T[], call: (item: T, index: number) => Promise<U>): Promise<U[]> {
  const results: U[] = [];
  const queue = items.entries();
  const worker = async () => {
    for (const [index, item] of queue) results[index] = await call(item, index);
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, worker));
  return results;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

export function medians(rounds: Figures[]): Figures {
  const names = Object.keys(rounds[0] ?? {});
  return Object.fromEntries(names.map((name) => [name, median(rounds.flatMap((round) => round[name] ?? []))]));
}

const MILLISECONDS_PER_TICK = 10;

/** The sum of a field of `/proc/<pid>/stat` and the next: a time in user mode, and in the kernel. */
function cpuIn(pid: number, field: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8")
    .replace(/^.*\) /, "")
    .split(" ");
  return (Number(fields[field - 3]) + Number(fields[field - 2])) * MILLISECONDS_PER_TICK;
}

export const cpuOfEndedChildren = (): number => cpuIn(process.pid, 16);

/** The CPU time and peak resident memory of a process and its descendants, as Linux counts them. */
export function usageOf(pid: number): { cpuMilliseconds: number; peakMegabytes: number } {
  const read = (file: string) => readFileSync(`/proc/${pid}/${file}`, "utf8");
  const usage = {
    cpuMilliseconds: cpuIn(pid, 14),
    peakMegabytes: Number(/VmHWM:\s*(\d+)/.exec(read("status"))?.[1]) / 1024,
  };
  const children = readdirSync(`/proc/${pid}/task`).flatMap(
    (task) => read(`task/${task}/children`).match(/\d+/g) ?? [],
  );
  for (const child of children.map(Number).map(usageOf)) {
    usage.cpuMilliseconds += child.cpuMilliseconds;
    usage.peakMegabytes += child.peakMegabytes;
  }
  return usage;
}

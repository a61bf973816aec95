import { setTimeout } from "node:timers/promises";
import pLimit, { type LimitFunction } from "p-limit";

/** One lock for each key, for read-modify-write cycles on objects that have no check-and-set. */
export class Locks {
  readonly #locks = new Map<string, { run: LimitFunction; users: number }>();

  async run<T>(key: string, task: () => Promise<T>): Promise<T> {
    const lock = this.#locks.get(key) ?? { run: pLimit(1), users: 0 };
    this.#locks.set(key, lock);
    lock.users++;
    try {
      return await lock.run(task);
    } finally {
      if (--lock.users === 0) this.#locks.delete(key);
    }
  }
}

/** Values that are worked out once and shared. A failure is not remembered. */
export class Memo<T> {
  readonly #values = new Map<string, Promise<T>>();

  get(key: string, compute: () => Promise<T>): Promise<T> {
    let value = this.#values.get(key);
    if (!value) {
      value = compute();
      this.#values.set(key, value);
      value.catch(() => this.#values.delete(key));
    }
    return value;
  }
}

/** Sleeps, or throws the signal's own reason. */
export async function sleep(milliseconds: number, signal: AbortSignal): Promise<void> {
  await setTimeout(Math.max(0, milliseconds), undefined, { signal }).catch(() => signal.throwIfAborted());
}

/** The pause before a retry: doubling from 50 ms to 2 s, and jittered so that parallel callers spread out. */
export const backOff = (attempt: number): number => Math.min(2000, 50 * 2 ** attempt) * (0.5 + Math.random() / 2);

import pLimit from "p-limit";
import { sleep } from "./concurrency.ts";
import { type ApiError, isRateLimit } from "./errors.ts";

const SHORTEST_GAP_MILLISECONDS = 10;
const LONGEST_GAP_MILLISECONDS = 2000;
const LONGEST_RETRY_AFTER_MILLISECONDS = 30_000;

/**
 * Slows all operations down together once a server limits their rate. Requests then leave in order of arrival, with a
 * gap between them that doubles after a refusal and shrinks after a success, until it is gone.
 */
export class Throttle {
  /** When the server last let a request through. */
  lastSuccess = 0;
  #gap = 0;
  #nextStart = 0;
  /** Requests that were sent before the gap last grew say nothing about the new gap. */
  #widenings = 0;
  readonly #queue = pLimit(1);

  async run<T>(send: () => Promise<T>, signal: AbortSignal): Promise<T> {
    if (this.#gap > 0) await this.#queue(() => this.#takeTurn(signal));
    const widenings = this.#widenings;
    try {
      const reply = await send();
      this.lastSuccess = Date.now();
      if (widenings === this.#widenings) this.#narrow();
      return reply;
    } catch (error) {
      if (isRateLimit(error) && widenings === this.#widenings) this.#widen(error);
      throw error;
    }
  }

  async #takeTurn(signal: AbortSignal): Promise<void> {
    // The endpoint decides whether a request is still sent after its operation has ended.
    while (Date.now() < this.#nextStart && !signal.aborted) {
      await sleep(this.#nextStart - Date.now(), signal).catch(() => undefined);
    }
    this.#nextStart = Date.now() + this.#gap;
  }

  #narrow(): void {
    this.#gap = this.#gap > SHORTEST_GAP_MILLISECONDS ? Math.floor(this.#gap * 0.9) : 0;
  }

  #widen({ headers }: ApiError): void {
    this.#widenings++;
    this.#gap = Math.min(Math.max(this.#gap, SHORTEST_GAP_MILLISECONDS) * 2, LONGEST_GAP_MILLISECONDS);
    const asked = Math.min(Number(headers["retry-after"]) * 1000 || 0, LONGEST_RETRY_AFTER_MILLISECONDS);
    this.#nextStart = Date.now() + Math.max(this.#gap, asked);
  }
}

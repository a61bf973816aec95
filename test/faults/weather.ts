/** Which request meets which fault. */
import { createHash } from "node:crypto";
import type { Fault, Seen } from "../support/proxy.ts";

const page = (title: string) => `<html><head><title>${title}</title></head><body>${title}</body></html>`;

const FAULTS: Record<string, Fault> = {
  refused: "refuse",
  delayed: { delay: 300 },
  "cut after acting": "cut",
  "429": { status: 429, body: "Your IP is issuing too many concurrent connections" },
  "502": { status: 502, body: page("502 Bad Gateway") },
  "502 after acting": { status: 502, body: page("502 Bad Gateway"), afterActing: true },
  "200 page": { status: 200, body: page("Please sign in") },
  // This one is not retried, so operations fail halfway, and the next run has to pick up after them.
  "404 page": { status: 404, body: page("404 Not Found") },
};
const KINDS = Object.keys(FAULTS);
/** Writes are rarer than reads, and have more to lose. */
const [READ_SHARE, WRITE_SHARE] = [0.25, 0.5];

/** A fault follows from the seed, the request and how often that was seen, so the order of parallel calls is no matter. */
export class Weather {
  readonly injected: Record<string, number> = {};
  readonly #seed: string;
  readonly #seen = new Map<string, number>();

  constructor(seed: string) {
    this.#seed = seed;
  }

  get total(): number {
    return Object.values(this.injected).reduce((sum, count) => sum + count, 0);
  }

  count(kind: string): void {
    this.injected[kind] = (this.injected[kind] ?? 0) + 1;
  }

  fault = ({ method, url }: Seen): Fault | undefined => {
    const request = `${method} ${url.replace(/\?.*/, "").replace(/[\da-f]{8}[\da-f-]*/g, "")}`;
    const times = (this.#seen.get(request) ?? 0) + 1;
    this.#seen.set(request, times);
    const [chance, choice] = createHash("sha256").update(`${this.#seed} ${request} ${times}`).digest();
    if (chance / 256 >= (method === "GET" ? READ_SHARE : WRITE_SHARE)) return undefined;
    const kind = KINDS[choice % KINDS.length];
    this.count(kind);
    return FAULTS[kind];
  };
}

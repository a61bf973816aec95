import type { ReadOnce } from "../model/context.ts";
import type { Claims } from "./ownership/claims.ts";

/** Lets the resources that are parts of one object, such as a node's services, refresh from one read of it. */
export class SharedReads {
  readonly #claims: Claims;
  readonly #reads = new Map<string, { answer: Promise<unknown>; readers: Set<string> }>();
  #writes = 0;

  constructor(claims: Claims) {
    this.#claims = claims;
  }

  for(urn: string): ReadOnce {
    return <T>(key: string, read: () => Promise<T>) => {
      this.#forgetIfWritten();
      let shared = this.#reads.get(key);
      // A resource that asks a second time needs a fresh answer.
      if (!shared || shared.readers.has(urn)) {
        shared = { answer: read(), readers: new Set() };
        this.#reads.set(key, shared);
        shared.answer.catch(() => this.#reads.delete(key));
      }
      shared.readers.add(urn);
      // A key is always read by the same function.
      return shared.answer as Promise<T>;
    };
  }

  #forgetIfWritten(): void {
    this.#claims.refresh();
    if (this.#claims.writes !== this.#writes) this.#reads.clear();
    this.#writes = this.#claims.writes;
  }
}

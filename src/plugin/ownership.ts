import { randomUUID } from "node:crypto";
import type { Ownership } from "../model/context.ts";

/**
 * The output that tells a forced replacement from the resource that it replaces, since both have one URN and one ID.
 * Only a create that found its object already there writes it.
 */
export const TAKEOVER = "__takeover";

export type Claims = Map<string, Owner>;

/** One resource's view of what this run wrote. */
export class Owner implements Ownership {
  readonly #claims: Claims;
  readonly #urn: string;
  takeover: unknown;

  constructor(claims: Claims, urn: string, takeover: unknown) {
    this.#claims = claims;
    this.#urn = urn;
    this.takeover = takeover;
  }

  claim(identity: string): void {
    this.#claims.set(identity, this);
  }

  tookOver(): void {
    this.takeover = randomUUID();
  }

  get hasTakenOver(): boolean {
    return this.takeover !== undefined;
  }

  hasSuccessor(identity: string): boolean {
    const writer = this.#claims.get(identity);
    if (!writer) return false;
    return writer.#urn !== this.#urn || (writer.takeover !== undefined && writer.takeover !== this.takeover);
  }
}

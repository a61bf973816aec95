import { hash } from "node:crypto";

/** Choices that follow from a seed. Most depend on what a stack holds by then, so they cannot be drawn beforehand. */
export class Random {
  readonly #seed: string;
  #draws = 0;

  constructor(seed: string) {
    this.#seed = seed;
  }

  below(count: number): number {
    return hash("md5", `${this.#seed} ${this.#draws++}`, "buffer").readUInt32BE() % count;
  }

  oneIn(count: number): boolean {
    return this.below(count) === 0;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)];
  }

  shuffle<T>(items: readonly T[]): T[] {
    const left = [...items];
    return items.map(() => left.splice(this.below(left.length), 1)[0]);
  }
}

import { Finder, hiding, leavesOf } from "../model/secret-texts.ts";
import { isBag } from "../model/value.ts";
import { containsSecret, reveal, Secret } from "./secrets.ts";

/** Keeps the secrets of one operation out of text. The work is put off until there is a text to mask. */
export class Mask {
  readonly #marked: unknown[];
  #secrets: Finder | undefined;
  #hide: ((text: string) => string) | undefined;

  constructor(marked: unknown[]) {
    this.#marked = marked;
  }

  add(secret: string): void {
    this.#marked.push(new Secret(secret));
    this.#secrets = this.#hide = undefined;
  }

  get #texts(): string[] {
    return [...new Set(this.#marked.flatMap(secretTexts))].filter((text) => text.trim() !== "");
  }

  get isEmpty(): boolean {
    return !containsSecret(this.#marked);
  }

  isIn = (text: string): boolean => {
    this.#secrets ??= new Finder(this.#texts);
    return this.#secrets.has(text) || !this.#secrets.matchesIn(text).next().done;
  };

  apply = (text: string): string => {
    this.#hide ??= hiding(this.#texts);
    return this.#hide(text);
  };
}

function secretTexts(value: unknown): string[] {
  if (value instanceof Secret) return leavesOf(reveal(value));
  return Array.isArray(value) || isBag(value) ? Object.values(value).flatMap(secretTexts) : [];
}

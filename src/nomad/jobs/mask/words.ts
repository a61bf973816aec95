/** Finds the words of secrets in a message. */
import { HIDDEN } from "../../../model/secret-texts.ts";
import { isOwnWord } from "./own-words.ts";

const WORD = /[\p{L}\p{N}]+/gu;
/** Words that single signs hold together, such as `db_main` or `user:name@host`. */
const COMPOUND = /[\p{L}\p{N}]+(?:[^\p{L}\p{N}\s][\p{L}\p{N}]+){0,1000}/gu;
/** The parts of one value, such as a URL. Their number and their punctuation would say much about it. */
const HIDDEN_IN_A_ROW = /\[secret\](?:[^\p{L}\p{N}\s"'`[\]]{0,3}\[secret\])+/gu;
/** A word that shares this many characters in a row with a secret is taken for a part of it. */
const PIECE = 6;
/** Past this many characters of secrets, their pieces overlap less, which bounds the memory. */
const MOST_PIECES = 500_000;

export const wordsOf = (text: string): string[] => text.match(WORD) ?? [];

/** The words of a compound at even indexes, and the signs between them at odd ones. */
const partsOf = (compound: string) => compound.split(/([^\p{L}\p{N}])/u);
const pairAt = (parts: string[], index: number) => parts.slice(index, index + 3).join("");

/** Hides each word that fails a test. The test also gets what the word forms with each neighbour in its compound. */
export function withoutWords(text: string, isSecret: (word: string, pairs: string[]) => boolean): string {
  const mask = (part: string, index: number, parts: string[]) => {
    const pairs = [index - 2, index].filter((at) => at >= 0 && at + 2 < parts.length).map((at) => pairAt(parts, at));
    return index % 2 === 0 && isSecret(part, pairs) ? HIDDEN : part;
  };
  const pieces = text.split(HIDDEN).map((piece) => piece.replace(COMPOUND, (one) => partsOf(one).map(mask).join("")));
  return pieces.join(HIDDEN).replace(HIDDEN_IN_A_ROW, HIDDEN);
}

/** The words of some secret texts, apart from those that are known to be plaintext. Letter case does not count. */
export class SecretWords {
  readonly #words = new Set<string>();
  readonly #pairs = new Set<string>();
  readonly #pieces = new Set<string>();

  constructor(texts: readonly string[], plainWords: ReadonlySet<string>) {
    for (const parts of texts.flatMap((text) => text.match(COMPOUND) ?? []).map(partsOf)) {
      for (let index = 0; index < parts.length; index += 2) {
        const word = parts[index] ?? "";
        if (!plainWords.has(word)) this.#words.add(word.toLowerCase());
        if (index > 0) this.#pairs.add(pairAt(parts, index - 2).toLowerCase());
      }
    }
    const rare = [...this.#words].filter((word) => !isOwnWord(word));
    const step = Math.ceil(rare.reduce((sum, { length }) => sum + length, 0) / MOST_PIECES);
    for (const word of rare) {
      for (let start = 0; start <= Math.max(0, word.length - PIECE); start += step)
        this.#pieces.add(word.slice(start, start + PIECE));
    }
  }

  has(word: string): boolean {
    return this.#words.has(word.toLowerCase());
  }

  /**
   * Whether a word of a message is one of these, holds one, or was cut from one. One of Nomad's own words counts only
   * beside the same neighbour that it has in a secret.
   */
  isIn(word: string, pairs: string[]): boolean {
    if (isOwnWord(word)) return this.has(word) && pairs.some((pair) => this.#pairs.has(pair.toLowerCase()));
    const lower = word.toLowerCase();
    for (let start = 0; start + PIECE - 2 <= lower.length; start++) {
      // A secret word of four or five characters is its own only piece.
      const pieces = [PIECE, PIECE - 1, PIECE - 2].map((length) => lower.slice(start, start + length));
      if (pieces.some((piece) => this.#pieces.has(piece))) return true;
    }
    return this.has(word);
  }
}

import { spend } from "../budget.ts";
import { charactersOf } from "../bytes.ts";
import { type Functions, fail, fn } from "../function.ts";

export interface Randomness {
  bytes(count: number): Buffer;
  /** Is called with each generated string, since that may be a password. */
  made(text: string): void;
}

const PRINTABLE = String.fromCharCode(...Array.from({ length: 95 }, (_, index) => 32 + index));

export function randomFunctions(random: Randomness): Functions {
  const bytes = (count: number) => {
    spend(10 + count);
    return random.bytes(count);
  };
  // Drawing 64 bits leaves no bias that could be measured.
  const below = (bound: number) => Number(bytes(8).readBigUInt64BE() % BigInt(bound));
  const made = (text: string) => {
    random.made(text);
    return text;
  };
  const stringOf = (allowed: RegExp) => {
    const alphabet = PRINTABLE.match(allowed) ?? [];
    return fn(["int"], (count) => {
      let text = "";
      while (text.length < count) text += alphabet[below(alphabet.length)];
      return made(text);
    });
  };

  return {
    randAlphaNum: stringOf(/[a-z\d]/gi),
    randAlpha: stringOf(/[a-z]/gi),
    randNumeric: stringOf(/\d/g),
    randAscii: stringOf(/./g),
    randBytes: fn(["int"], (count) => made(bytes(Math.max(count, 0)).toString("base64"))),
    randInt: fn(["int", "int"], (min, max) => BigInt(max > min ? min + below(max - min) : fail("the range is empty"))),
    shuffle: fn(["string"], (text) => {
      const ranked = charactersOf(text).map((character) => ({ character, rank: below(2 ** 48) }));
      return made(
        ranked
          .sort((a, b) => a.rank - b.rank)
          .map(({ character }) => character)
          .join(""),
      );
    }),
    uuidv4: fn([], () => {
      const digits = bytes(16).toString("hex");
      return made(digits.replace(/(.{8})(.{4}).(.{3}).(.{3})/, `$1-$2-4$3-${"89ab"[below(4)]}$4-`));
    }),
  };
}

/** The one mask of a job. A jobspec can cut a secret up or encode it, so the mask goes by words, and not by whole values. */
import { HIDDEN, hiding, leavesOf } from "../../../model/secret-texts.ts";
import type { Job } from "../api.ts";
import { keysOf, namesOf, textsOf } from "./job-texts.ts";
import { isOwnWord } from "./own-words.ts";
import { SecretWords, withoutWords, wordsOf } from "./words.ts";

export interface MaskSources {
  /** Hides the secrets that the plugin knows, where they stand whole. */
  readonly hideKnown: (text: string) => string;
  /** The program's jobspec, and the one before it. */
  readonly jobspecs?: readonly (string | undefined)[];
  /** The other inputs that those jobs are made from. */
  readonly inputs?: unknown;
  /** Secrets that the plugin does not know, such as the values of a Nomad variable. */
  readonly secrets?: readonly string[] | undefined;
  /** Words that may be made from secrets, even where the inputs have them: a pack renders its secrets into its jobspecs. */
  readonly secretWords?: readonly string[] | undefined;
  /** The program's jobs, as Nomad parsed them. */
  readonly jobs?: readonly Job[];
  /** The live job has had a secret, which a revert can bring back, or it is someone else's. */
  readonly mayLiveBeSecret?: boolean | undefined;
}

/** Nomad puts a value that it refuses in quotes. It quotes a suggestion, a function and a parameter too, which are its own words. */
const QUOTED =
  /(?<=Did you mean |Call to function )"\w+"|"\w+"(?= parameter)|("[^"\\\n]*(?:\\.[^"\\\n]*)*"?|`[^`\n]*`?)/g;
/** The functions of HCL and of templates repeat their arguments in any form, after these words. */
const FUNCTION_FAILURE = /(?<=function "\w+" failed: |" parameter: |error calling \w+: |iterate over ).*/s;

/** A mask is immutable. Its work is put off until there is a text to mask, since most calls have none. */
export class JobMask {
  readonly #sources: MaskSources;
  #program: ReturnType<typeof examine> | undefined;
  #hideSecrets: ((message: string) => string) | undefined;

  constructor(sources: MaskSources) {
    this.#sources = sources;
  }

  /** Returns a mask that also knows these secrets. */
  with(more: Pick<MaskSources, "secrets" | "secretWords" | "jobs" | "mayLiveBeSecret">): JobMask {
    const known = this.#sources;
    return new JobMask({
      ...known,
      secrets: [known.secrets ?? [], more.secrets ?? []].flat(),
      secretWords: [known.secretWords ?? [], more.secretWords ?? []].flat(),
      jobs: [known.jobs ?? [], more.jobs ?? []].flat(),
      mayLiveBeSecret: known.mayLiveBeSecret || more.mayLiveBeSecret,
    });
  }

  /** Whether the values of the live job are shown only if the program has them in plaintext. */
  get guardsLive(): boolean {
    return Boolean(this.#sources.mayLiveBeSecret) || this.#examined.hasSecrets;
  }

  /** Masks the words of secrets in any message. */
  text(message: string): string {
    this.#hideSecrets ??= this.#hider();
    return this.#hideSecrets(message);
  }

  /** Masks a refusal of the jobspec. No job could be parsed, so any value in the message may come from a secret. */
  refusal(message: string): string {
    return this.#examined.hasSecrets ? this.withoutUnknownValues(message) : this.text(message);
  }

  /** Masks a message that may quote secrets that the mask does not know. */
  withoutUnknownValues(message: string): string {
    const hideValue = (quoted: string) =>
      wordsOf(quoted).every((word) => this.#isOpen(word)) ? quoted : `${quoted[0]}${HIDDEN}${quoted[0]}`;
    const explained = message.replace(FUNCTION_FAILURE, (words) => this.withoutUnknownWords(words));
    return this.text(explained).replace(QUOTED, (whole, value) => (value ? hideValue(value) : whole));
  }

  /** Masks a message that may have such secrets anywhere. */
  withoutUnknownWords(message: string): string {
    return withoutWords(this.#sources.hideKnown(message), (word) => !this.#isOpen(word));
  }

  /** Whether to hide a value of the program's job. */
  hides(value: string): boolean {
    return this.#examined.hasSecrets && !this.isPlaintext(value);
  }

  /** Whether to hide a value of the live job. */
  hidesLive(value: string): boolean {
    return this.guardsLive && !this.isPlaintext(value);
  }

  /** Whether the program has each word of a value outside its secrets. */
  isPlaintext(value: string): boolean {
    const words = wordsOf(value);
    return value === "" || (words.length > 0 && words.every((word) => this.#examined.plainWords.has(word)));
  }

  #hider(): (message: string) => string {
    const { hideKnown, jobs = [] } = this.#sources;
    const { hasSecrets, secretTexts, plainTexts, plainWords } = this.#examined;
    const isInProgram = (value: string) => this.isPlaintext(value) && plainTexts.some((text) => text.includes(value));
    const secrets = this.#sources.secrets?.filter((secret) => !isInProgram(secret.trim())) ?? [];
    if (!hasSecrets && secrets.length === 0) return hideKnown;
    const texts = [...secretTexts, ...secrets, ...(hasSecrets ? jobs.flatMap(textsOf) : [])];
    const words = new SecretWords(texts, plainWords);
    const hideWhole = hiding(secrets);
    // What stands in quotes is a value, even if Nomad has the word too.
    const hideQuoted = (whole: string, value: string | undefined) =>
      value ? withoutWords(value, (word) => !plainWords.has(word) && words.has(word)) : whole;
    return (message) =>
      withoutWords(
        hideWhole(hideKnown(message)),
        (word, pairs) => !plainWords.has(word) && words.isIn(word, pairs),
      ).replace(QUOTED, hideQuoted);
  }

  #isOpen(word: string): boolean {
    return this.#examined.plainWords.has(word) || isOwnWord(word);
  }

  get #examined() {
    this.#program ??= examine(this.#sources);
    return this.#program;
  }
}

/** Sorts the program's text into secrets and plaintext. */
function examine({ hideKnown, jobspecs = [], inputs, secretWords = [], jobs = [] }: MaskSources) {
  const sorted = (value: unknown) =>
    leavesOf(value).map((text) => {
      // The plugin hides a short secret only in quotes.
      const masked = hideKnown(`"${text}"`);
      return { text, isSecret: masked !== `"${text}"`, plain: wordsOf(masked.replaceAll(HIDDEN, " ")) };
    });
  const [texts, others] = [sorted(jobspecs), sorted(inputs)];
  // One secret that is interpolated into a jobspec makes all of it secret. Messages about it still need its names.
  const names = texts.some(({ isSecret, plain }) => isSecret && plain.length === 0) ? jobs.flatMap(namesOf) : [];
  const plain = [...[...texts, ...others].map(({ plain }) => plain), ...[...keysOf(inputs), ...names].map(wordsOf)];
  const excluded = new Set(secretWords);
  // Nomad can echo only what is in the parsed job, and not a jobspec's comments.
  const echoed = jobs.length > 0 ? others : [...texts, ...others];
  return {
    hasSecrets: secretWords.length > 0 || [...texts, ...others].some(({ isSecret }) => isSecret),
    secretTexts: [...echoed.filter(({ isSecret }) => isSecret).map(({ text }) => text), ...secretWords],
    plainTexts: [...texts, ...others].filter(({ isSecret }) => !isSecret).map(({ text }) => text),
    plainWords: new Set(plain.flat().filter((word) => !excluded.has(word))),
  };
}

import { quote, type Span } from "../text.ts";
import { argumentCountOf } from "./filesystem.ts";
import type { Call } from "./outline.ts";

/** The results of one call of a filesystem function, over all rounds of the loops around it. */
export interface Answers {
  /** Each result as HCL, by the arguments on a line each. */
  readonly results: Map<string, string>;
  /** Why the function failed, in the first round that it did. */
  failure?: string;
  /** Why its arguments had no value. */
  badArguments?: string;
  /** Why Steppe cannot say what the call gives. */
  refusal?: string;
}

/**
 * A jobspec in which each filesystem call is a lookup among its results, by its arguments. So Nomad checks how Steppe
 * evaluated them. A file that cannot be read is missing from the lookup, which fails only if Nomad evaluates it: `try`
 * and a guard with `fileexists` keep their meaning.
 */
export class Rewrite {
  readonly text: string;
  readonly #original: string;
  readonly #calls: readonly Call[];
  readonly #answers: ReadonlyMap<number, Answers>;

  /** `answers` has the results of each call, by the call's offset. */
  constructor(original: string, calls: readonly Call[], answers: ReadonlyMap<number, Answers>) {
    this.#original = original;
    this.#calls = calls;
    this.#answers = answers;
    this.text = this.#render({ start: 0, end: original.length });
  }

  /** Where an offset in the new text lies in the user's own, and the call if it is in a lookup. */
  origin(offset: number, span: Span = { start: 0, end: this.#original.length }): { offset: number; call?: Call } {
    let growth = 0;
    for (const call of this.#outermost(span)) {
      if (offset < call.start + growth) break;
      const [before, args, after] = this.#lookup(call);
      const inArgs = offset - (call.start + growth) - before.length;
      if (inArgs >= 0 && inArgs < args.length) return this.origin(call.args.start + inArgs, call.args);
      growth += before.length + args.length + after.length - (call.end - call.start);
      if (offset < call.end + growth) return { offset: call.start, call };
    }
    return { offset: offset - growth };
  }

  #render({ start, end }: Span): string {
    let rendered = "";
    let offset = start;
    for (const call of this.#outermost({ start, end })) {
      rendered += this.#original.slice(offset, call.start) + this.#lookup(call).join("");
      offset = call.end;
    }
    return rendered + this.#original.slice(offset, end);
  }

  *#outermost({ start, end }: Span): Generator<Call> {
    let offset = start;
    for (const call of this.#calls) {
      if (call.start < offset || call.end > end) continue;
      yield call;
      offset = call.end;
    }
  }

  #lookup(call: Call): [before: string, args: string, after: string] {
    const results = Array.from(
      this.#answers.get(call.start)?.results ?? [],
      ([key, value]) => `${quote(key)} = ${value}`,
    );
    const layout = Array(argumentCountOf(call.name)).fill("%s").join("\\n");
    return [`({${results.join(", ")}}[format("${layout}", `, this.#render(call.args), ")])"];
  }
}

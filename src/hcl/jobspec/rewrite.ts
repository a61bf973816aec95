import { quote, type Span } from "../text.ts";
import type { Call } from "./outline.ts";

/** A call of a filesystem function with known arguments, which Nomad has asked for by failing on it. */
export interface Request {
  readonly call: Call;
  /** The arguments as JSON, in base64. */
  readonly key: string;
}

type Answer = { value: string } | { failure: string };

const MARKER = /steppe-file-call:(\d+):([A-Za-z0-9+/=]*):/;

/**
 * A jobspec whose filesystem calls give way to their results, as those become known.
 *
 * A call that runs once becomes a literal. Any other becomes a lookup by its arguments, where a miss fails with a
 * marker that Nomad quotes in its error. A file that cannot be read fails the same way, and only if it is evaluated,
 * so that `try` and `fileexists` guards keep their meaning.
 */
export class Rewrite {
  readonly #text: string;
  readonly #calls: readonly Call[];
  readonly #answers = new Map<Call, Map<string, Answer>>();
  readonly #literals = new Map<Call, string>();

  constructor(text: string, calls: readonly Call[]) {
    this.#text = text;
    this.#calls = calls;
  }

  answer({ call, key }: Request, answer: Answer): void {
    this.#answers.set(call, (this.#answers.get(call) ?? new Map()).set(key, answer));
  }

  /** Gives the only answer that a call will need. */
  settle(request: Request, answer: Answer): void {
    this.answer(request, answer);
    this.#literals.set(request.call, "value" in answer ? answer.value : this.#miss(request.call, request.key));
  }

  answerTo({ call, key }: Request): Answer | undefined {
    return this.#answers.get(call)?.get(key);
  }

  requestIn(message: string): Request | undefined {
    const [, index, key = ""] = MARKER.exec(message) ?? [];
    const call = this.#calls[Number(index)];
    return call && { call, key };
  }

  render({ start, end }: Span = { start: 0, end: this.#text.length }): string {
    let rendered = "";
    let offset = start;
    for (const call of this.#outermost({ start, end })) {
      rendered += this.#text.slice(offset, call.start) + this.#replacement(call);
      offset = call.end;
    }
    return rendered + this.#text.slice(offset, end);
  }

  /** Where an offset in the rendered text lies in the user's own. One inside a replacement is its call's start. */
  originalOffset(offset: number): number {
    let growth = 0;
    for (const call of this.#outermost({ start: 0, end: this.#text.length })) {
      if (offset < call.start + growth) break;
      growth += this.#replacement(call).length - (call.end - call.start);
      if (offset < call.end + growth) return call.start;
    }
    return offset - growth;
  }

  /** An expression that gives a call's key. */
  keyOf(call: Call): string {
    return `base64encode(jsonencode([${this.render(call.args)}]))`;
  }

  *#outermost({ start, end }: Span): Generator<Call> {
    let offset = start;
    for (const call of this.#calls) {
      if (call.start < offset || call.end > end) continue;
      yield call;
      offset = call.end;
    }
  }

  #replacement(call: Call): string {
    const literal = this.#literals.get(call);
    if (literal) return `(${literal})`;
    const known = [...(this.#answers.get(call) ?? [])].flatMap(([key, answer]) =>
      "value" in answer ? [{ key: quote(key), value: answer.value }] : [],
    );
    const isKnown = `contains(["", ${known.map(({ key }) => key).join(", ")}], key)`;
    const table = `{${known.map(({ key, value }) => `${key} = ${value}`).join(", ")}}`;
    return `([for key in [${this.keyOf(call)}] : ${isKnown} ? ${table}[key] : ${this.#miss(call, "${key}")}][0])`;
  }

  #miss(call: Call, key: string): string {
    return `parseint("steppe-file-call:${this.#calls.indexOf(call)}:${key}:", 10)`;
  }
}

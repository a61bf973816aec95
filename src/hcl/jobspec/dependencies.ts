import type { Span } from "../text.ts";
import type { Call, Expression, Outline } from "./outline.ts";

const encloses = (outer: Span, inner: Span) => outer !== inner && outer.start <= inner.start && inner.end <= outer.end;

/** The locals that these expressions read, directly or through other locals, in the order of the text. */
export function localsBehind({ locals }: Outline, expressions: readonly Expression[]): [string, Expression][] {
  const names = new Set(expressions.flatMap((expression) => expression.locals));
  for (const name of names) for (const next of locals.get(name)?.locals ?? []) names.add(next);
  return [...locals].filter(([name]) => names.has(name) || names.has("*"));
}

/**
 * Orders the calls that run once into rounds, each of which needs only the results of earlier rounds.
 * The rest have arguments that are known only while the job itself is evaluated.
 */
export function schedule(outline: Outline): { rounds: Call[][]; rest: Call[] } {
  const needs = new Map(
    outline.calls.map((call) => {
      const scope = [call, ...localsBehind(outline, [call]).map(([, local]) => local)];
      return [call, outline.calls.filter((other) => scope.some((span) => encloses(span, other)))];
    }),
  );
  const rounds: Call[][] = [];
  const waiting = new Set(outline.calls);
  while (true) {
    const round = [...waiting].filter((call) => !call.iterated && !needs.get(call)?.some((need) => waiting.has(need)));
    if (round.length === 0) return { rounds, rest: [...waiting] };
    rounds.push(round);
    for (const call of round) waiting.delete(call);
  }
}

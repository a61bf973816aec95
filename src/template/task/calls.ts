/** Finds the calls that a template makes, without running it. */
import { toText } from "../bytes.ts";
import type { Command, Node, Operand, Pipeline, TemplateFile } from "../syntax.ts";

/** Something whose value a template can use. */
interface Use {
  /** Every render prints the value, with no test or default for its absence. */
  isRequired: boolean;
}

export interface Call extends Use {
  readonly name: string;
  /** Its offset in the template's text. */
  readonly at: number;
  /** Each argument that is a constant string, and `undefined` for any other. A piped value is the last. */
  readonly args: readonly (string | undefined)[];
  /** The call is in a branch, a loop or a definition, so it may never run. */
  readonly isConditional: boolean;
  /** The fields and keys that the template takes from the call's result. */
  readonly fields: FieldUse[];
}

export interface FieldUse extends Use {
  readonly name: string;
  readonly at: number;
}

/** What is known of a value. `uses` are the calls and fields that it was made from. */
interface Known {
  readonly text?: string;
  readonly resultOf?: Call;
  readonly uses?: readonly Use[];
}

interface Scope {
  readonly dot: Known;
  /** The variables that each open block has declared, innermost first. */
  readonly variables: readonly [Map<string, Known>, ...Map<string, Known>[]];
  readonly isConditional: boolean;
}

/** These functions wait until their object exists, so the body of a `with` on them always runs. */
const ALWAYS_TRUE = new Set(["nomadVar", "secret", "pkiCert", "caLeaf"]);
/** A value that is made from more calls and fields than this forgets the rest, which keeps the work linear. */
const MAX_USES = 50;
const SHORT_CIRCUITS = new Set(["and", "or"]);
const TOLERATES_ABSENCE = /^(and|or|not|eq|ne|len|sprig_(default|coalesce|empty|ternary|all|any))$/;

/** Every call in a template, in the order of its text. */
export function callsIn(file: TemplateFile): Call[] {
  const calls: Call[] = [];
  const reassigned = new Set<string>();

  function walk(nodes: readonly Node[], scope: Scope): void {
    for (const node of nodes) {
      if (node.kind === "action") {
        const { uses = [] } = evaluate(node.pipeline, scope);
        if (node.pipeline.variables.length === 0 && !scope.isConditional) for (const use of uses) use.isRequired = true;
      } else if (node.kind === "template" && node.pipeline) {
        evaluate(node.pipeline, scope);
      } else if (node.kind === "range") {
        const inner = inside(scope, false);
        evaluate(node.pipeline, inner);
        for (const name of node.pipeline.variables) inner.variables[0].set(name, {});
        walk(node.body, { ...inside(inner, true), dot: {} });
        walk(node.otherwise, inside(inner, true));
      } else if (node.kind === "if" || node.kind === "with") {
        let rest = inside(scope, false);
        for (const { pipeline, body } of node.branches) {
          const value = evaluate(pipeline, rest);
          const inner = inside(rest, !ALWAYS_TRUE.has(value.resultOf?.name ?? ""));
          walk(body, node.kind === "with" ? { ...inner, dot: value } : inner);
          rest = { ...rest, isConditional: true };
        }
        walk(node.otherwise, rest);
      }
    }
  }

  function evaluate({ variables, assigns, commands }: Pipeline, scope: Scope): Known {
    const value = commands.reduce<Known | undefined>((piped, command) => run(command, piped, scope), undefined) ?? {};
    for (const name of variables) {
      if (assigns) reassigned.add(name);
      else scope.variables[0].set(name, value);
    }
    return value;
  }

  function run({ head, args }: Command, piped: Known | undefined, scope: Scope): Known {
    const mayStopEarly = head.kind === "function" && SHORT_CIRCUITS.has(head.name);
    const values = args.map((one, index) =>
      run({ head: one, args: [] }, undefined, mayStopEarly && index > 0 ? { ...scope, isConditional: true } : scope),
    );
    if (piped) values.push(piped);
    // With fields, the arguments are for the last of them, as in `scratch.Get "name"`.
    const value = termOf(head, head.fields.length > 0 ? [] : values, scope);
    return head.fields.reduce((from, name) => fieldOf(from, toText(name), head.at), value);
  }

  function termOf(term: Operand, values: Known[], scope: Scope): Known {
    if (term.kind === "dot") return scope.dot;
    if (term.kind === "parentheses") return evaluate(term.pipeline, scope);
    if (term.kind === "literal") return typeof term.value === "string" ? { text: toText(term.value) } : {};
    if (term.kind === "variable") {
      const block = scope.variables.find((declared) => declared.has(term.name));
      return (!reassigned.has(term.name) && block?.get(term.name)) || {};
    }
    if (term.kind !== "function") return {};

    const { name, at } = term;
    const args = values.map(({ text }) => text);
    const call: Call = { name, at, args, isConditional: scope.isConditional, isRequired: false, fields: [] };
    calls.push(call);
    const [collection = {}, key] = values;
    if (name === "index" && key?.text !== undefined) return fieldOf(collection, key.text, at);
    const uses = TOLERATES_ABSENCE.test(name) ? [] : [...new Set(values.flatMap((value) => value.uses ?? []))];
    return { resultOf: call, uses: [call, ...uses.slice(0, MAX_USES)] };
  }

  const start = (isConditional: boolean): Scope => ({ dot: {}, variables: [new Map()], isConditional });
  walk(file.body, start(false));
  for (const { body } of file.defined.values()) walk(body, start(true));
  return calls.sort((a, b) => a.at - b.at);
}

const inside = (scope: Scope, isConditional: boolean): Scope => ({
  dot: scope.dot,
  variables: [new Map(), ...scope.variables],
  isConditional: scope.isConditional || isConditional,
});

function fieldOf({ resultOf, uses }: Known, name: string, at: number): Known {
  if (!resultOf) return { uses };
  const use = { name, at, isRequired: false };
  resultOf.fields.push(use);
  return { uses: [use] };
}

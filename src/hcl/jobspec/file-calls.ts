/** Evaluates the arguments of a jobspec's filesystem calls, for every round of the loops around them, and runs the calls. */
import type { Node } from "web-tree-sitter";
import { messageOf } from "../../model/errors.ts";
import type { Bag } from "../../model/value.ts";
import { Budget } from "../../template/budget.ts";
import { fail } from "../../template/function.ts";
import { type Source, SourceError } from "../../template/source.ts";
import { compile } from "../expression.ts";
import { type Expression, type HclFunction, NO_SCOPE, rounds, type Scope } from "../scope.ts";
import { ancestorsOf, attributesOf, blocksOf, childOf, childrenOf, labelOf, nameOf, withTree } from "../syntax.ts";
import { literal } from "../text.ts";
import { ANY, asType, convert, TYPE_SCOPE } from "../types.ts";
import { asArray, asSet, asString, entriesOf } from "../values.ts";
import { readVariableFile } from "../variable-file.ts";
import { argumentCountOf, FILESYSTEM_FUNCTIONS, type Filesystem } from "./filesystem.ts";
import { attempt, isFatal, jobspecFunctions, lazyFunctions, Unsupported } from "./functions.ts";
import type { Answers } from "./rewrite.ts";

/** The answers to each call, by its offset, and a record of what was read. `variables` is the text of a variable file. */
export async function runFileCalls(text: string, variables: string, filesystem: Filesystem) {
  const source = { name: "the jobspec", text };
  const given = await readVariableFile({ name: "the variables", text: variables }, { isChecked: true }).catch(() => []);
  const functions = { ...jobspecFunctions, ...remembering(filesystem) };
  return withTree(text, (root) =>
    new Budget().pay(() => {
      const top = topScope(root, source, functions, new Map(given.map(({ name, value }) => [name, value])));
      const calls = root.descendantsOfType("function_call").filter((call) => isFileFunction(nameOf(call)));
      const read: string[] = [];
      const answers = new Map(calls.map((call) => [call.startIndex, answer(call, source, top, read)]));
      return { answers, read: read.sort() };
    }),
  );
}

const isFileFunction = (name: string) => FILESYSTEM_FUNCTIONS.some((known) => known === name);

/** A call in a local or in a loop's collection is evaluated for each call that depends on it, but reads only once. */
function remembering(filesystem: Filesystem): Record<string, HclFunction> {
  const results = new Map<string, unknown>();
  const entries = FILESYSTEM_FUNCTIONS.map((name): [string, HclFunction] => [
    name,
    (...args) => {
      const count = argumentCountOf(name);
      if (args.length !== count) throw new Unsupported(`it takes ${count === 1 ? "one string" : "two strings"}`);
      const [path = "", pattern = ""] = args.map(asString);
      const key = JSON.stringify([name, path, pattern]);
      const result = results.get(key) ?? filesystem[name](path, pattern);
      results.set(key, result);
      return Array.isArray(result) ? asSet(result) : result;
    },
  ]);
  return Object.fromEntries(entries);
}

/** A mistake in an expression that no call needs is left for Nomad to report. */
function compileLeniently(node: Node | undefined, source: Source): Expression {
  try {
    return compile(node, source);
  } catch (error) {
    return () => fail(messageOf(error));
  }
}

function topScope(root: Node, source: Source, functions: Scope["functions"], given: Map<string, Expression>): Scope {
  const [vars, locals]: [Bag, Bag] = [{}, {}];
  // Nomad leaves a name that it does not know to the client.
  const others = root.descendantsOfType("variable_expr").map(({ text }) => [text, `\${${text}}`]);
  const scope = { variables: { ...Object.fromEntries(others), var: vars, local: locals }, functions, lazyFunctions };
  const run = (node: Node | undefined, within: Scope = scope) => compileLeniently(node, source)(within);
  const assigned = (type: string) => blocksOf(root, type).flatMap((block) => [...attributesOf(block)]);

  for (const [name, node] of assigned("locals")) defineLazily(locals, name, () => run(node));
  for (const [name, node] of assigned("variables")) {
    defineLazily(vars, name, () => (given.has(name) ? given.get(name)?.(NO_SCOPE) : run(node)));
  }
  for (const block of blocksOf(root, "variable")) {
    const [name, attributes] = [labelOf(block), attributesOf(block)];
    defineLazily(vars, name, () => {
      const type = attributes.has("type") ? asType(run(attributes.get("type"), TYPE_SCOPE)) : ANY;
      const value = given.has(name) ? given.get(name)?.(NO_SCOPE) : run(attributes.get("default"));
      return convert(value, type, "default", `var.${name}`);
    });
  }
  return scope;
}

function defineLazily(values: Bag, name: string, work: () => unknown): void {
  let get = (): unknown => {
    get = () => fail(`${name} refers to itself`);
    try {
      const value = work();
      get = () => value;
    } catch (error) {
      get = () => {
        throw error;
      };
    }
    return get();
  };
  Object.defineProperty(values, name, { get: () => get(), enumerable: true, configurable: true });
}

function answer(call: Node, source: Source, top: Scope, read: string[]): Answers {
  const answers: Answers = { results: new Map() };
  const list = childOf(call, "function_arguments");
  const expressions = childrenOf(list, "expression").map((node) => compileLeniently(node, source));
  const failing = (work: () => void, kind: "failure" | "badArguments") => {
    try {
      work();
    } catch (error) {
      const reason = error instanceof SourceError ? error.reason : messageOf(error);
      if (isFatal(error)) answers.refusal ??= `cannot be evaluated: ${reason}`;
      else answers[kind] ??= reason;
    }
  };

  const run = (args: unknown[]) => {
    const value = top.functions[nameOf(call)]?.(...args);
    const key = args.map(asString).join("\n");
    if (answers.results.has(key)) return;
    const result = Array.isArray(value) ? `convert(${literal(value)}, set(string))` : literal(value);
    answers.results.set(key, result);
    // The state holds a digest of these lines, so their form must not change.
    read.push(`${Buffer.from(`${jobspecFunctions.jsonencode?.(args)}`).toString("base64")} ${result}`);
  };
  const evaluate = (scope: Scope) => {
    const values = expressions.map((expression) => expression(scope));
    const args = childOf(list, "ellipsis") ? [...values.slice(0, -1), ...asArray(values.at(-1))] : values;
    failing(() => run(args), "failure");
  };
  const enter = (scope: Scope, [loop, ...inner]: Loop[]) =>
    failing(() => {
      if (!loop) evaluate(scope);
      else for (const round of loop(scope)) enter(round, inner);
    }, "badArguments");
  enter(top, loopsAround(call, source));
  return answers;
}

type Loop = (scope: Scope) => Scope[];

/** The loops whose iterators the call depends on, outermost first. */
function loopsAround(call: Node, source: Source): Loop[] {
  const namesIn = (node: Node | undefined) => node?.descendantsOfType("variable_expr").map(({ text }) => text) ?? [];
  const needed = new Set(namesIn(call));
  const loops: Loop[] = [];
  for (const node of ancestorsOf(call)) {
    const found = dynamicBlock(node, source) ?? forExpression(node, call, source);
    // A loop's collection is evaluated outside it.
    if (!found || encloses(found.collection, call) || !found.iterators.some((name) => needed.has(name))) continue;
    for (const name of found.iterators) needed.delete(name);
    for (const name of namesIn(found.collection)) needed.add(name);
    loops.unshift(found.loop);
  }
  return loops;
}

const encloses = (outer: Node | undefined, inner: Node) =>
  outer !== undefined && outer.startIndex <= inner.startIndex && inner.endIndex <= outer.endIndex;

function dynamicBlock(node: Node, source: Source) {
  if (node.type !== "block" || nameOf(node) !== "dynamic") return undefined;
  const attributes = attributesOf(node);
  const [iterator, collection] = [attributes.get("iterator")?.text ?? labelOf(node), attributes.get("for_each")];
  const items = compileLeniently(collection, source);
  const loop: Loop = (scope) =>
    entriesOf(items(scope)).map(([key, value]) => ({
      ...scope,
      variables: { ...scope.variables, [iterator]: { key, value } },
    }));
  return { iterators: [iterator], collection, loop };
}

function forExpression(node: Node, call: Node, source: Source) {
  const isLoop = ["for_tuple_expr", "for_object_expr", "template_for"].includes(node.type);
  const intro = isLoop ? (childOf(node, "for_intro") ?? childOf(node, "template_for_start")) : undefined;
  if (!intro) return undefined;
  const [collection, filter] = [childOf(intro, "expression"), childOf(childOf(node, "for_cond"), "expression")];
  const all = rounds(intro, compileLeniently(collection, source));
  // A file that the loop leaves out is not read.
  const keeps = filter && !encloses(filter, call) ? compileLeniently(filter, source) : () => true;
  const loop: Loop = (scope) => all(scope).filter((round) => attempt(keeps, round) !== false);
  return { iterators: childrenOf(intro, "identifier").map(({ text }) => text), collection, loop };
}

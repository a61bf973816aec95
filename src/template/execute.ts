import { messageOf } from "../model/errors.ts";
import { MAX_DEPTH } from "../model/limits.ts";
import { checkLength, LimitError, spend, spendOnBytes } from "./budget.ts";
import { toText } from "./bytes.ts";
import { show } from "./format.ts";
import { type Source, SourceError } from "./source.ts";
import type { Command, Node, Operand, Pipeline, Template } from "./syntax.ts";
import {
  Callable,
  integerOf,
  isDict,
  isList,
  isTrue,
  type Parameter,
  Sized,
  Struct,
  sortedEntries,
  typeOf,
  type Value,
  zeroItem,
} from "./values.ts";

/** What a template can call. */
export interface Library {
  function(name: string): Callable | undefined;
  template(name: string): Template | undefined;
}

/**
 * Go has two nils here. A field of `null` is an error. A pipeline turns `null` into `undefined`, which has any field.
 */
type Result = Value | undefined;
type Jump = "break" | "continue" | undefined;

/** How deep the running templates are. A function such as `tpl` can start an execution inside another. */
let depth = 0;

/** The bytes that a template writes. */
export function execute(template: Template, dot: Value | undefined, library: Library): string {
  if (depth >= MAX_DEPTH)
    throw new LimitError(`templates call each other more than ${MAX_DEPTH} deep, which is the limit`);
  const execution = new Execution(template.source, library);
  depth++;
  try {
    return execution.run(template.body, dot);
  } finally {
    depth--;
  }
}

class Execution {
  readonly #source: Source;
  readonly #library: Library;
  readonly #scopes: Map<string, Result>[] = [];
  #output = "";
  #at = 0;

  constructor(source: Source, library: Library) {
    this.#source = source;
    this.#library = library;
  }

  run(body: Node[], dot: Result): string {
    try {
      this.#scopes.push(new Map([["$", dot]]));
      this.#walk(body, dot);
      return this.#output;
    } catch (error) {
      if (error instanceof SourceError) throw error;
      // Blocks and calls that are each within the limit can fill the stack together.
      const message = error instanceof RangeError ? "blocks and templates are nested past the limit" : messageOf(error);
      throw new SourceError(this.#source, this.#at, message, error);
    }
  }

  #walk(nodes: Node[], dot: Result): Jump {
    for (const node of nodes) {
      this.#at = node.at;
      spend(1);
      const jump = this.#step(node, dot);
      if (jump) return jump;
    }
    return undefined;
  }

  #step(node: Node, dot: Result): Jump {
    switch (node.kind) {
      case "text":
        return this.#write(node.bytes);
      case "action": {
        const value = this.#pipeline(node.pipeline, dot);
        if (node.pipeline.variables.length > 0) return undefined;
        return this.#write(value === undefined ? "<no value>" : show(value));
      }
      case "if":
      case "with":
        return this.#scoped(() => {
          for (const { pipeline, body } of node.branches) {
            const value = this.#pipeline(pipeline, dot);
            if (isTrue(value)) return this.#walk(body, node.kind === "with" ? value : dot);
          }
          return this.#walk(node.otherwise, dot);
        });
      case "range":
        return this.#scoped(() => this.#range(node, dot));
      case "template": {
        const template = this.#library.template(node.name);
        if (!template) throw new Error(`no template "${node.name}" is defined`);
        return this.#write(execute(template, node.pipeline && this.#pipeline(node.pipeline, dot), this.#library));
      }
      default:
        return node.kind;
    }
  }

  #range({ pipeline, body, otherwise }: Node & { kind: "range" }, dot: Result): Jump {
    const [first, second] = pipeline.variables;
    let isEmpty = true;
    for (const [key, item] of entriesOf(this.#pipeline(pipeline, dot), second !== undefined)) {
      isEmpty = false;
      spend(2);
      if (first) this.#assign(first, second ? key : item);
      if (second) this.#assign(second, item);
      if (this.#scoped(() => this.#walk(body, item)) === "break") break;
    }
    // As in Go, a break in the else part ends only this range, while a continue reaches the one around it.
    return isEmpty && this.#walk(otherwise, dot) === "continue" ? "continue" : undefined;
  }

  #pipeline({ commands, variables, assigns }: Pipeline, dot: Result) {
    let piped: Result[] = [];
    for (const command of commands) piped = [this.#command(command, dot, piped) ?? undefined];
    for (const name of variables) {
      if (assigns) this.#assign(name, piped[0]);
      else this.#scopes.at(-1)?.set(name, piped[0]);
    }
    return piped[0] ?? undefined;
  }

  /** `piped` holds the result of the command before, if there is one. */
  #command(command: Command, dot: Result, piped: Result[]): Result {
    const { head, args } = command;
    this.#at = head.at;
    spend(1 + head.fields.length);
    if (head.kind === "nil") throw new Error("nil cannot stand alone");
    const bare = { head, args: [] };
    const hasFields = head.fields.length > 0;
    if (head.kind === "function" && !hasFields) return this.#function(head.name, command, dot, piped);

    let value = head.kind === "function" ? this.#function(head.name, bare, dot, []) : this.#term(head, dot);
    let isCalled = false;
    for (const [index, name] of head.fields.entries()) {
      this.#at = head.at;
      if (value === undefined) return undefined;
      const member = memberOf(value, name, head.fields[index - 1]);
      const isLast = index === head.fields.length - 1;
      isCalled = member instanceof Callable;
      if (!(member instanceof Callable)) value = member;
      else value = isLast ? this.#call(name, member, command, dot, piped) : this.#call(name, member, bare, dot, []);
    }
    if (!isCalled && args.length + piped.length > 0) throw new Error("this is not a function, but has arguments");
    return value;
  }

  #term(term: Operand, dot: Result): Result {
    if (term.kind === "literal") {
      if (term.value === undefined) throw new Error("a number must fit an int or a float64");
      return term.value;
    }
    if (term.kind === "variable") return this.#scopeOf(term.name).get(term.name);
    return term.kind === "parentheses" ? this.#pipeline(term.pipeline, dot) : dot;
  }

  #function(name: string, command: Command, dot: Result, piped: Result[]): Result {
    if ((name === "and" || name === "or") && command.args.length + piped.length > 0) {
      let value: Result;
      for (const operand of command.args) {
        value = this.#argument(operand, "any", dot);
        if (isTrue(value) === (name === "or")) return value;
      }
      return piped.length > 0 ? piped[0] : value;
    }
    const callee = this.#library.function(name);
    if (!callee) throw new Error(`there is no function "${name}"`);
    return this.#call(name, callee, command, dot, piped);
  }

  #call(name: string, callee: Callable, { head, args }: Command, dot: Result, piped: Result[]): Value {
    const values = args.map((operand, index) => this.#argument(operand, callee.fixed[index] ?? callee.rest, dot));
    this.#at = head.at;
    try {
      spend(2);
      return callee.call([...values, ...piped]);
    } catch (error) {
      // Without this, the error of a runaway recursion would name each of its levels.
      if (error instanceof SourceError && error.cause instanceof LimitError) throw error;
      throw new SourceError(this.#source, head.at, `${name}: ${messageOf(error)}`, error);
    }
  }

  #argument(head: Operand, parameter: Parameter | undefined, dot: Result): Result {
    if (head.kind === "nil") return undefined;
    const value = this.#command({ head, args: [] }, dot, []);
    // A number literal takes the type of its parameter.
    if (head.kind !== "literal") return value;
    if (parameter === "int" && typeof value === "number" && Number.isSafeInteger(value)) return BigInt(value);
    return parameter === "float64" && typeof value === "bigint" ? Number(value) : value;
  }

  #scoped(run: () => Jump): Jump {
    this.#scopes.push(new Map());
    const jump = run();
    this.#scopes.pop();
    return jump;
  }

  #scopeOf(name: string): Map<string, Result> {
    const scope = this.#scopes.findLast((variables) => variables.has(name));
    if (!scope) throw new Error(`the variable ${name} is not declared`);
    return scope;
  }

  #assign(name: string, value: Result): void {
    this.#scopeOf(name).set(name, value);
  }

  #write(bytes: string): undefined {
    checkLength(this.#output.length + bytes.length);
    spendOnBytes(bytes.length);
    this.#output += bytes;
  }
}

function memberOf(value: Value, name: string, parent: string | undefined): Value | Callable {
  if (isDict(value)) return value.has(name) ? (value.get(name) ?? null) : zeroItem(value);
  const member = value instanceof Struct ? value.member(name) : undefined;
  if (member !== undefined) return member;
  const owner = parent === undefined ? "the value" : `.${toText(parent)}`;
  throw new Error(
    `${owner} is ${value === null ? "nil" : `of type ${typeOf(value)}`}, and has no field ${toText(name)}`,
  );
}

function* entriesOf(value: Result, needsKeys: boolean): Generator<[Value, Value]> {
  if (value === undefined) return;
  if (isDict(value)) {
    spend(value.size);
    return yield* sortedEntries(value);
  }
  if (isList(value)) {
    for (const [index, item] of value.entries()) yield [BigInt(index), item];
    return;
  }
  const count = integerOf(value);
  if (count === undefined) throw new Error(`range cannot go over a value of type ${typeOf(value)}`);
  if (needsKeys) throw new Error("range over a number takes only one variable");
  for (let index = 0n; index < count; index++)
    yield [null, value instanceof Sized ? new Sized(value.type, index) : index];
}

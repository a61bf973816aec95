/** How the functions of a template declare their parameters, and how arguments are checked against them. */
import { counted } from "../model/text.ts";
import { checkCount, checkLength, spend, spendOnBytes } from "./budget.ts";
import {
  type Arguments,
  asNil,
  Callable,
  type Dict,
  isDict,
  isList,
  type Parameter,
  typeOf,
  type Value,
} from "./values.ts";

type ArgumentsOf<P extends readonly Parameter[]> = { -readonly [K in keyof P]: Arguments[P[K]] };

export class TemplateFunction extends Callable {
  readonly fixed: readonly Parameter[];
  readonly rest: Parameter | undefined;
  readonly #body: (...args: never) => Value;

  constructor(fixed: readonly Parameter[], rest: Parameter | undefined, body: (...args: never) => Value) {
    super();
    this.fixed = fixed;
    this.rest = rest;
    this.#body = body;
  }

  call(given: (Value | undefined)[]): Value {
    const { fixed, rest } = this;
    if (given.length < fixed.length || (!rest && given.length > fixed.length)) {
      const wanted = `${rest ? "at least " : ""}${counted(fixed.length, "argument")}`;
      throw new Error(`takes ${wanted}, but got ${given.length}`);
    }
    const args: unknown[] = given.map((value, index) => argument(value, fixed[index] ?? rest ?? "any", index));
    if (rest) args.push(args.splice(fixed.length));
    const result = this.#body(...(args as never));
    // A result that is one of the arguments was charged to the budget when it was made.
    if (!given.includes(result)) charge(result);
    return result;
  }
}

export type Functions = Record<string, TemplateFunction>;

export const fn = <const P extends readonly Parameter[]>(parameters: P, body: (...args: ArgumentsOf<P>) => Value) =>
  new TemplateFunction(parameters, undefined, body);

/** A function whose last parameter takes any number of arguments, which it gets as an array. */
export const variadic = <const P extends readonly Parameter[], R extends Parameter>(
  parameters: P,
  rest: R,
  body: (...args: [...ArgumentsOf<P>, Arguments[R][]]) => Value,
) => new TemplateFunction(parameters, rest, body);

/** Functions that fail when they are called, so that a template can still name them in a branch that is not taken. */
export const failing = (names: string[], reason: string): Functions =>
  Object.fromEntries(names.map((name) => [name, variadic([], "any", () => fail(reason))]));

export function fail(message: string): never {
  throw new Error(message);
}

function argument(value: Value | undefined, parameter: Parameter, index: number): Value {
  if (typeof value === "string") spendOnBytes(value.length);
  if (parameter === "any") return value ?? null;
  if (parameter === "list" && isList(value)) return value;
  if (parameter === "dict" && value === undefined) return asNil<Dict>(new Map());
  if (parameter === "dict" && isDict(value) && !value.itemType) return value;
  const type = typeOf(value ?? null);
  if (type === parameter) return typeof value === "bigint" ? Number(value) : (value ?? null);
  throw new Error(`argument ${index + 1} must be ${parameter === "int" ? "an" : "a"} ${parameter}, but is ${type}`);
}

function charge(result: Value): void {
  if (typeof result === "string") {
    checkLength(result.length);
    spendOnBytes(result.length);
  } else if (isList(result)) {
    checkCount(result.length);
    spend(result.length / 8);
  }
}

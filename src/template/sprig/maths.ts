import Big from "big.js";
import { checkCount, spend } from "../budget.ts";
import { show } from "../format.ts";
import { type Functions, fail, fn, variadic } from "../function.ts";
import { parseFloat64, parseInteger } from "../literals.ts";
import { int64, integerOf, listOf, type Value } from "../values.ts";

/** Whatever is not a number counts as 0. */
export function toInteger(value: Value): bigint {
  if (typeof value === "string") return parseInteger(value.replace(/\.0+$/, "")) ?? 0n;
  if (typeof value !== "number") return integerOf(value) ?? BigInt(value === true);
  return Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : -(2n ** 63n);
}

function toFloat(value: Value): number {
  if (typeof value === "string") return parseFloat64(value) ?? 0;
  return typeof value === "number" ? value : Number(toInteger(value));
}

const nonZero = (divisor: bigint) => divisor || fail("division by zero");

const onIntegers = (combine: (a: bigint, b: bigint) => bigint) => (first: Value, rest: Value[]) =>
  int64(rest.reduce((total: bigint, value) => BigInt.asIntN(64, combine(total, toInteger(value))), toInteger(first)));

const sum = onIntegers((a, b) => a + b);
const max = variadic(
  ["any"],
  "any",
  onIntegers((a, b) => (a - b > 0n ? a : b)),
);

/** sprig calculates in decimals, so that 0.1 and 0.2 make 0.3, and divides to 16 places. */
const Decimal = Object.assign(Big(), { DP: 16 });

const onDecimals = (method: "plus" | "minus" | "times" | "div") => (first: Value, rest: Value[]) => {
  let total = new Decimal(toFloat(first));
  for (const value of rest) {
    spend(total.c.length);
    total = total[method](toFloat(value));
  }
  return total.eq(0) ? 0 : Number(total.toString());
};

function round(value: Value, places: number, [threshold = 0.5]: number[]): number {
  const scale = 10 ** places;
  const scaled = scale * toFloat(value);
  return (scaled % 1 >= threshold ? Math.ceil(scaled) : Math.floor(scaled)) / scale;
}

function steps(start: number, stop: number, step: number): bigint[] {
  const length = step === 0 ? 0 : Math.max(0, Math.ceil((stop - start) / step));
  checkCount(length);
  spend(length);
  return Array.from({ length }, (_, index) => BigInt(start + index * step));
}

/** Takes what the shell's `seq` does: the last, the first and last, or the first, the step and the last. */
function sequence(numbers: number[]): string {
  const last = numbers.at(-1);
  if (last === undefined || numbers.length > 3) return "";
  const [first = 1, step] = numbers.slice(0, -1);
  const direction = last < first ? -1 : 1;
  return steps(first, last + direction, step ?? direction).join(" ");
}

const digitsIn = (pattern: RegExp, text: string, prefix: string) => {
  const [, sign, digits] = pattern.exec(text) ?? [];
  return digits ? (parseInteger(sign + prefix + digits) ?? 0n) : 0n;
};

export const mathFunctions: Functions = {
  int: fn(["any"], toInteger),
  int64: fn(["any"], (value) => int64(toInteger(value))),
  float64: fn(["any"], toFloat),
  atoi: fn(["string"], (text) => digitsIn(/^([+-]?)0*([1-9]\d*)$/, text, "")),
  toDecimal: fn(["any"], (value) => int64(digitsIn(/^([+-]?)([0-7]+)$/, show(value), "0o"))),

  add: variadic([], "any", (values) => sum(0n, values)),
  add1: fn(["any"], (value) => sum(value, [1n])),
  sub: fn(["any", "any"], (a, b) => int64(toInteger(a) - toInteger(b))),
  mul: variadic(
    ["any"],
    "any",
    onIntegers((a, b) => a * b),
  ),
  div: fn(["any", "any"], (a, b) => int64(toInteger(a) / nonZero(toInteger(b)))),
  mod: fn(["any", "any"], (a, b) => int64(toInteger(a) % nonZero(toInteger(b)))),
  max,
  biggest: max,
  min: variadic(
    ["any"],
    "any",
    onIntegers((a, b) => (a - b < 0n ? a : b)),
  ),

  addf: variadic([], "any", (values) => onDecimals("plus")(0, values)),
  add1f: fn(["any"], (value) => onDecimals("plus")(value, [1])),
  subf: variadic(["any"], "any", onDecimals("minus")),
  mulf: variadic(["any"], "any", onDecimals("times")),
  divf: variadic(["any"], "any", onDecimals("div")),
  maxf: variadic(["any"], "any", (first, rest) => rest.map(toFloat).reduce((a, b) => Math.max(a, b), toFloat(first))),
  minf: variadic(["any"], "any", (first, rest) => rest.map(toFloat).reduce((a, b) => Math.min(a, b), toFloat(first))),
  floor: fn(["any"], (value) => Math.floor(toFloat(value))),
  ceil: fn(["any"], (value) => Math.ceil(toFloat(value))),
  round: variadic(["any", "int"], "float64", round),

  until: fn(["int"], (count) => listOf("int", steps(0, count, Math.sign(count)))),
  untilStep: fn(["int", "int", "int"], (start, stop, step) => listOf("int", steps(start, stop, step))),
  seq: variadic([], "int", sequence),
};

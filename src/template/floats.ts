import Big from "big.js";

/** Go's `strconv.FormatFloat` for a finite number without a sign. Without a precision it is the shortest exact form. */
export function formatFloat(size: number, verb: "e" | "f" | "g", precision?: number): string {
  if (verb === "f") return exactly(size).toFixed(precision, Big.roundHalfEven);
  if (verb === "e") return withLongExponent(exactly(size).toExponential(precision, Big.roundHalfEven));
  const digits = precision === undefined ? undefined : Math.max(precision, 1);
  const rounded = digits === undefined ? new Big(size) : exactly(size).prec(digits, Big.roundHalfEven);
  return rounded.e < -4 || rounded.e >= (digits ?? 6) ? withLongExponent(rounded.toExponential()) : rounded.toFixed();
}

/** JavaScript rounds a tie up and Go to even, so the rounding starts from all the digits. */
const exactly = (size: number) => new Big(Number.isInteger(size) ? `${BigInt(size)}` : size.toPrecision(100));

const withLongExponent = (text: string) => text.replace(/(?<=e[+-])\d$/, "0$&");

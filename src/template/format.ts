/** One value as Go's `fmt` writes it. */
import { deeper, joined } from "./budget.ts";
import { characterOf, charactersOf, isStrayByte, toBuffer } from "./bytes.ts";
import { formatFloat } from "./floats.ts";
import { quote } from "./literals.ts";
import {
  type Dict,
  integerOf,
  isDict,
  isList,
  type List,
  Struct,
  sortedEntries,
  typeOf,
  type Value,
} from "./values.ts";

/** The parts of a directive such as `%-8.2f`. */
export interface Directive {
  verb: string;
  flags: string;
  width?: number;
  precision?: number;
}

/** Formats a value as `%v` does. */
export const show = (value: Value): string =>
  typeof value === "string" ? value : format(value, { verb: "v", flags: "" });

export function format(value: Value, directive: Directive, depth = 0): string {
  const { verb, flags } = directive;
  if (verb === "T")
    return value === null ? padded("<nil>", directive) : (text(typeOf(value), { ...directive, verb: "s" }) ?? "");
  if (value === null) {
    if (depth > 0) return isGoSyntax(directive) ? "interface {}(nil)" : "<nil>";
    return verb === "v" ? padded("<nil>", directive) : `%!${verb}(<nil>)`;
  }
  if (isList(value) || isDict(value)) return container(value, directive, deeper(depth));
  if (value instanceof Struct) return format(value.plain(), directive, depth);

  // With %v these two flags choose a syntax, and no longer ask for a sign or a prefix.
  const plain = verb === "v" ? { ...directive, flags: flags.replace(/[+#]/g, "") } : directive;
  let written: string | undefined;
  if (typeof value === "string") written = text(value, isGoSyntax(directive) ? { ...plain, verb: "q" } : plain);
  else if (typeof value === "boolean") written = "tv".includes(verb) ? padded(`${value}`, plain) : undefined;
  else if (typeof value === "number") written = float(value, plain);
  else written = integer(integerOf(value) ?? 0n, plain);
  return written ?? `%!${verb}(${typeOf(value)}=${mismatched(value, directive)})`;
}

const isGoSyntax = ({ verb, flags }: Directive) => verb === "v" && flags.includes("#");

/** Formats a value whose type does not fit the verb. */
function mismatched(value: Value, directive: Directive): string {
  const asDefault = { ...directive, verb: "v" };
  if (typeof value === "number") return float(value, asDefault) ?? "";
  const whole = integerOf(value);
  if (whole !== undefined) return integer(whole, asDefault) ?? "";
  return format(value, { ...asDefault, flags: directive.flags.replaceAll("#", "") });
}

function container(value: List | Dict, directive: Directive, depth: number): string {
  const item = (one: Value) => format(one, directive, depth);
  const separator = isGoSyntax(directive) ? ", " : " ";
  const body = isList(value)
    ? joined(value, separator, item)
    : joined(sortedEntries(value), separator, ([key, one]) => `${item(key)}:${item(one)}`);
  if (isGoSyntax(directive)) return typeOf(value) + (value.isNil ? "(nil)" : `{${body}}`);
  return `${isList(value) ? "" : "map"}[${body}]`;
}

function padded(bytes: string, { flags, width }: Directive, fill = flags.includes("0") ? "0" : " "): string {
  if (!width) return bytes;
  const missing = Math.max(0, width - charactersOf(bytes).length);
  return flags.includes("-") ? bytes + " ".repeat(missing) : fill.repeat(missing) + bytes;
}

function text(bytes: string, directive: Directive): string | undefined {
  const { verb, flags, precision } = directive;
  if (verb === "x" || verb === "X") {
    const digits = toBuffer(bytes.slice(0, precision)).toString("hex");
    const groups = flags.includes(" ") ? (digits.match(/../g) ?? []) : [digits];
    const written = groups.map((group) => (group && flags.includes("#") ? `0x${group}` : group)).join(" ");
    return padded(verb === "X" ? written.toUpperCase() : written, directive);
  }
  const cut = precision === undefined ? bytes : charactersOf(bytes).slice(0, precision).join("");
  if (verb !== "q") return "sv".includes(verb) ? padded(cut, directive) : undefined;
  const isRaw = flags.includes("#") && !/[^\t -_a-~\x80-\xff]/.test(cut) && !charactersOf(cut).some(isStrayByte);
  return padded(isRaw ? `\`${cut}\`` : quote(cut, { asciiOnly: flags.includes("+") }), directive);
}

const signOf = (isNegative: boolean, { flags }: Directive) =>
  isNegative ? "-" : flags.includes("+") ? "+" : flags.includes(" ") ? " " : "";

/** How many characters a number must have after its sign, if it is filled with zeros. */
const zeroFilled = (sign: string, { flags, width = 0 }: Directive) =>
  flags.includes("0") && !flags.includes("-") ? width - sign.length : 0;

const BASES: Record<string, number> = { v: 10, d: 10, b: 2, o: 8, x: 16, X: 16 };

function integer(value: bigint, directive: Directive): string | undefined {
  const { verb, flags, precision } = directive;
  if (verb === "c") return padded(characterOf(Number(value)), directive);
  if (verb === "q")
    return padded(quote(characterOf(Number(value)), { mark: "'", asciiOnly: flags.includes("+") }), directive);
  if (verb === "U")
    return padded(`U+${BigInt.asUintN(64, value).toString(16).toUpperCase().padStart(4, "0")}`, directive, " ");
  const base = BASES[verb];
  if (!base) return undefined;
  if (precision === 0 && value === 0n) return padded("", directive, " ");
  const sign = signOf(value < 0n, directive);
  const digits = (value < 0n ? -value : value).toString(base).padStart(precision ?? zeroFilled(sign, directive), "0");
  const prefix = flags.includes("#") ? ({ 2: "0b", 8: digits.startsWith("0") ? "" : "0", 16: "0x" }[base] ?? "") : "";
  const written = sign + prefix + digits;
  return padded(verb === "X" ? written.toUpperCase() : written, directive, " ");
}

function float(value: number, directive: Directive): string | undefined {
  const verb = directive.verb === "v" ? "g" : directive.verb.toLowerCase();
  if (verb === "x" || directive.verb === "b") throw new Error(`%${directive.verb} of a float64 is not supported`);
  if (verb !== "e" && verb !== "f" && verb !== "g") return undefined;
  const sign = signOf(value < 0 || Object.is(value, -0), directive);
  if (!Number.isFinite(value)) return padded(Number.isNaN(value) ? `${sign}NaN` : `${sign || "+"}Inf`, directive, " ");
  const digits = formatFloat(Math.abs(value), verb, directive.precision ?? (verb === "g" ? undefined : 6));
  const written = sign + digits.padStart(zeroFilled(sign, directive), "0");
  return padded("EG".includes(directive.verb) ? written.toUpperCase() : written, directive, " ");
}

/** Versions and constraints as sprig reads them, which differs from npm in commas, `!=`, `~>` and pre-releases. */
import { own } from "../../model/value.ts";
import { type Functions, fail, fn } from "../function.ts";
import { Sized, Struct, type Value } from "../values.ts";

const TAG = "[\\dA-Za-z-]+(?:\\.[\\dA-Za-z-]+)*";
const versionOf = (part: string) => `v?(${part})(?:\\.(${part}))?(?:\\.(${part}))?(?:-(${TAG}))?(?:\\+(${TAG}))?`;
const VERSION = new RegExp(`^${versionOf("\\d{1,19}")}$`);
const CONDITION = new RegExp(`^(!=|>=|=>|<=|=<|~>|[=><~^]|)${versionOf("\\d{1,19}|[xX*]")}$`);
const MAX_LENGTH = 1000;

class Version extends Struct {
  readonly type = "*semver.Version";
  readonly numbers: bigint[];
  readonly prerelease: string;
  readonly #metadata: string;
  readonly #original: string;

  constructor(text: string) {
    super();
    const [whole, major = "", minor = "0", patch = "0", prerelease = "", metadata = ""] = VERSION.exec(text) ?? [];
    if (!whole || /(^|\.)0\d+(\.|$)/.test(prerelease)) fail("the text is not a semantic version");
    this.numbers = [major, minor, patch].map(BigInt);
    this.prerelease = prerelease;
    this.#metadata = metadata;
    this.#original = text;
  }

  plain(): string {
    return (
      this.numbers.join(".") + (this.prerelease && `-${this.prerelease}`) + (this.#metadata && `+${this.#metadata}`)
    );
  }

  member(name: string) {
    const number = (index: number) => new Sized("uint64", this.numbers[index] ?? 0n);
    const against = (judge: (order: number) => Value) =>
      fn(["any"], (other) => judge(this.compare(other instanceof Version ? other : fail("needs a version"))));
    const members = {
      ...{ Major: number(0), Minor: number(1), Patch: number(2) },
      ...{ Prerelease: this.prerelease, Metadata: this.#metadata, Original: this.#original, String: this.plain() },
      Compare: against(BigInt),
      Equal: against((order) => order === 0),
      LessThan: against((order) => order < 0),
      GreaterThan: against((order) => order > 0),
    };
    return own<(typeof members)[keyof typeof members]>(members, name);
  }

  /** The order by the first `count` numbers alone. */
  compareNumbers(other: Version, count: number): number {
    const orders = this.numbers.slice(0, count).map((number, index) => orderOf(number, other.numbers[index] ?? 0n));
    return orders.find(Boolean) ?? 0;
  }

  compare(other: Version): number {
    return this.compareNumbers(other, 3) || comparePrereleases(this.prerelease, other.prerelease);
  }
}

const orderOf = <T>(a: T, b: T) => (a < b ? -1 : a > b ? 1 : 0);

function comparePrereleases(a: string, b: string): number {
  if (a === "" || b === "") return orderOf(a === "", b === "");
  // Padding orders numbers by size, and before any word.
  const keyOf = (tag: string) =>
    tag
      .split(".")
      .map((part) => (/^\d+$/.test(part) ? part.padStart(21, "!") : part))
      .join(" ");
  return orderOf(keyOf(a), keyOf(b));
}

/** A condition such as `>=1.2` or `~1.x`. Its bound counts only as far as its numbers are given. */
function meets(version: Version, condition: string): boolean {
  const [whole, operator, ...parts] = CONDITION.exec(condition) ?? [];
  if (!whole) fail("the constraint is not valid");
  const wildcard = parts.slice(0, 3).findIndex((part) => !/\d/.test(part ?? ""));
  const given = wildcard < 0 ? 3 : wildcard;
  const bound = new Version((parts.slice(0, given).join(".") || "0") + (parts[3] ? `-${parts[3]}` : ""));
  const exact = version.compare(bound);
  const order = given === 3 ? exact : version.compareNumbers(bound, given);
  const sharesFirst = (count: number) => exact >= 0 && version.compareNumbers(bound, count) === 0;

  if (version.prerelease && !bound.prerelease) return operator === "!=" && given === 3;
  switch (operator) {
    case "!=":
      return order !== 0;
    case ">":
      return (given === 0 ? exact : order) > 0;
    case "<":
      return exact < 0;
    case ">=":
    case "=>":
      return exact >= 0;
    case "<=":
    case "=<":
      return order <= 0;
    case "~":
    case "~>":
      return sharesFirst(given === 3 && !bound.numbers.some(Boolean) ? 0 : Math.min(given, 2));
    case "^":
      return sharesFirst(Math.min(given, bound.numbers.findIndex(Boolean) + 1 || 3));
    default:
      return given === 3 ? exact === 0 : sharesFirst(given);
  }
}

function satisfies(constraint: string, text: string): boolean {
  if (constraint.length > MAX_LENGTH) fail("the constraint is longer than the limit of 1,000 characters");
  const version = new Version(text);
  const alternatives = constraint.split("||").map((alternative) => {
    const joined = alternative.replace(/([^\s,]+)\s+-\s+/g, ">=$1 <=").replace(/(?<=[=<>~^])\s+/g, "");
    return joined
      .trim()
      .split(/\s*,\s*|\s+/)
      .map((condition) => meets(version, condition));
  });
  return alternatives.some((conditions) => conditions.every(Boolean));
}

export const versionFunctions: Functions = {
  semver: fn(["string"], (text) => new Version(text)),
  semverCompare: fn(["string", "string"], satisfies),
};

import type { Field, Fields, Shape } from "./field.ts";
import { isTooDeep, MAX_ENTRIES, MAX_TEXT_BYTES, TOO_DEEP, TOO_MANY } from "./limits.ts";
import { coerce, isDefaultsList, normalize } from "./normalize.ts";
import { formatPath, type Path } from "./path.ts";
import { didYouMean } from "./suggest.ts";
import { type Bag, containsUnknown, isBag, isZero, UNKNOWN } from "./value.ts";

/** Each finding is a sentence that starts with a property's path. None quotes a value, which may be secret. */
export interface Findings {
  problems: string[];
  warnings: string[];
}

const EXPECTED: Record<Shape["kind"], [name: string, test: (value: unknown) => boolean]> = {
  string: ["a string", (value) => typeof value === "string"],
  boolean: ["true or false", (value) => typeof value === "boolean"],
  integer: ["a whole number", Number.isInteger],
  number: ["a number", Number.isFinite],
  list: ["a list", Array.isArray],
  map: ["a map", isBag],
  object: ["an object", isBag],
  any: ["anything", () => true],
};

/** Finds everything that is wrong with a program's inputs. Unknown values pass. */
export function check(fields: Fields, inputs: Bag): Findings {
  const findings: Findings = { problems: [], warnings: [] };
  checkObject(fields, inputs, [], findings);
  return findings;
}

function checkObject(fields: Fields, bag: Bag, path: Path, findings: Findings): void {
  for (const key of Object.keys(bag)) {
    if (Object.hasOwn(fields, key) || key.startsWith("__") || bag[key] === null) continue;
    const advice = didYouMean(key, Object.keys(fields));
    findings.problems.push(`${formatPath([...path, key])} is not a known property${advice}`);
  }
  for (const [key, field] of Object.entries(fields)) {
    const { required, legacy, deprecated, assumed } = field.traits;
    const value = coerce(field, bag[key]) ?? undefined;
    const at = [...path, key];
    if (value === undefined) {
      if (required) findings.problems.push(`${formatPath(at)} is required`);
      continue;
    }
    // An input that asks for what happens anyway gets no warning.
    if (legacy && !isZero(value) && value !== assumed)
      findings.warnings.push(`${formatPath(at)} has no effect: ${legacy}`);
    else if (deprecated && !isZero(value)) findings.warnings.push(`${formatPath(at)} is deprecated: ${deprecated}`);
    checkValue(field, value, at, findings);
  }
}

function checkValue(field: Field, given: unknown, path: Path, findings: Findings): void {
  const value = coerce(field, given) ?? given;
  if (value === UNKNOWN || value === null) return;
  const { shape, validate } = field.traits;
  const before = findings.problems.length;
  const report = (problem?: string) => problem && findings.problems.push(`${formatPath(path)} ${problem}`);

  if (report(shapeProblem(field, value))) return;
  if (shape.kind === "object" && isBag(value)) checkObject(shape.fields, value, path, findings);
  if (shape.kind === "list" && Array.isArray(value)) {
    for (const [index, item] of value.entries()) checkValue(shape.item, item, [...path, index], findings);
  }
  if (shape.kind === "map" && isBag(value)) {
    for (const [key, item] of Object.entries(value)) {
      if (!isDefaultsList(key, item)) checkValue(shape.item, item, [...path, key], findings);
    }
  }
  if (validate && findings.problems.length === before && !containsUnknown(value)) {
    report(validate(normalize({ field }, { field: value }).field));
  }
}

function shapeProblem({ traits: { shape, choices, required } }: Field, value: unknown): string | undefined {
  const [expected, test] = EXPECTED[shape.kind];
  if (!test(value)) return `must be ${expected}, not ${kindOf(value)}`;
  if (typeof value === "string") {
    if (Buffer.byteLength(value) > MAX_TEXT_BYTES) return `is larger than the limit of ${MAX_TEXT_BYTES / 2 ** 20} MiB`;
    const isChoice = !choices || choices.includes(value) || (value === "" && !required);
    return isChoice ? undefined : `must be one of ${choices.map((choice) => `"${choice}"`).join(", ")}`;
  }
  if (shape.kind === "any") return isTooDeep(value) ? TOO_DEEP : undefined;
  const size = typeof value === "object" && value !== null ? Object.keys(value).length : 0;
  if (shape.kind === "list" && shape.form === "single" && size > 1) return `takes one element, not ${size}`;
  return size > MAX_ENTRIES ? `has ${TOO_MANY}` : undefined;
}

function kindOf(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  if (typeof value === "number" && !Number.isInteger(value)) return "a fraction";
  return typeof value === "object" ? "an object" : `a ${typeof value}`;
}

/** The functions that the arguments of a jobspec's filesystem calls can use. Nomad evaluates all else. */
import { createHash } from "node:crypto";
import { parse as parseYaml } from "yaml";
import { LimitError } from "../../template/budget.ts";
import { fail } from "../../template/function.ts";
import { onStrings, validationFunctions } from "../functions.ts";
import type { Expression, HclFunction, Scope } from "../scope.ts";
import { asType, convert, TYPE_SCOPE } from "../types.ts";
import { asArray, asBool, asNumber } from "../values.ts";

/** Steppe cannot tell how Nomad would evaluate a call, so neither `try` nor an untaken branch may hide this error. */
export class Unsupported extends Error {}

const UNSUPPORTED = [
  ...["bcrypt", "cidrhost", "cidrnetmask", "cidrsubnet", "cidrsubnets", "formatdate", "rsadecrypt", "timeadd"],
  ...["uuidv4", "uuidv5", "yamlencode"],
];

const digest = (algorithm: string) => onStrings((text) => createHash(algorithm).update(text).digest("hex"));

function parseCsv(text: string): Record<string, string>[] {
  const unquoted = (cell: string) => (cell.startsWith('"') ? cell.slice(1, -1).replaceAll('""', '"') : cell);
  const lines = text.match(/(?:"[^"]*"|[^"\r\n])+/g) ?? [];
  const [names = [], ...rows] = lines.map((line) => line.match(/(?<=^|,)(?:(?:"[^"]*")+|[^,]*)/g)?.map(unquoted) ?? []);
  return rows.map((row) => Object.fromEntries(names.map((name, index) => [name, row[index] ?? ""])));
}

export const jobspecFunctions: Record<string, HclFunction> = {
  ...validationFunctions,
  alltrue: (list) => asArray(list).every(asBool),
  anytrue: (list) => asArray(list).some(asBool),
  base64decode: onStrings((text) => Buffer.from(text, "base64").toString()),
  base64encode: onStrings((text) => Buffer.from(text).toString("base64")),
  csvdecode: onStrings(parseCsv),
  endswith: onStrings((text, suffix) => text.endsWith(suffix)),
  md5: digest("md5"),
  regex_replace: validationFunctions.regexreplace as HclFunction,
  sha1: digest("sha1"),
  sha256: digest("sha256"),
  sha512: digest("sha512"),
  startswith: onStrings((text, prefix) => text.startsWith(prefix)),
  strrev: onStrings((text) => [...text].reverse().join("")),
  sum: (list) => asArray(list).reduce((sum: number, item) => sum + Number(asNumber(item)), 0),
  urlencode: onStrings((text) =>
    `${new URLSearchParams({ "": text })}`.slice(1).replace(/\*|%7E/g, (sign) => (sign === "*" ? "%2A" : "~")),
  ),
  yamldecode: onStrings((text) => parseYaml(text, { merge: true, logLevel: "error", prettyErrors: false })),
  ...Object.fromEntries(
    UNSUPPORTED.map((name) => [
      name,
      () => {
        throw new Unsupported(`its arguments need ${name}(), which Steppe lacks; work the path out in the program`);
      },
    ]),
  ),
};

/** The value, or `undefined` if the expression fails in a way that Nomad's would too. */
export function attempt(expression: Expression, scope: Scope): unknown {
  try {
    return expression(scope);
  } catch (error) {
    if (isFatal(error)) throw error;
    return undefined;
  }
}

export const isFatal = (error: unknown): boolean =>
  error instanceof Unsupported || error instanceof LimitError || (error instanceof Error && isFatal(error.cause));

export const lazyFunctions: NonNullable<Scope["lazyFunctions"]> = {
  can: ([expression], scope) => attempt(expression ?? fail("can takes one argument"), scope) !== undefined,
  try(expressions, scope) {
    for (const expression of expressions) {
      const value = attempt(expression, scope);
      if (value !== undefined) return value;
    }
    return fail("no argument of try has a value");
  },
  convert([value, type], scope) {
    if (!value || !type) fail("convert takes a value and a type");
    return convert(value(scope), asType(type(TYPE_SCOPE)), "default", "the value");
  },
};

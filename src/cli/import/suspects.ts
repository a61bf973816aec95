/** Finds text that looks like a secret in inputs that are not declared secret. It says where, and never what. */
import { formatPath, type Path } from "../../model/path.ts";
import { type Bag, isBag } from "../../model/value.ts";

const NAME = "(?:pass(?:word|wd|phrase)?|secret|token|credentials?|(?:api|access|private|secret)[_.-]?key)";
/** What follows is a value that is found elsewhere, a setting that is switched, or a path. */
const NOT_A_SECRET = String.raw`(?![$%]|\{\{|\[\[|(?:var|local)\.|(?:true|false|null)\b|/|\w+://)`;

const SECRET_NAME = new RegExp(`${NAME}$`, "i");
const SECRET_VALUE = new RegExp(String.raw`^\s*${NOT_A_SECRET}\S`);
const SECRET_LINES = [
  // DB_PASSWORD = "…", also inside a string of JSON.
  new RegExp(String.raw`${NAME}\\?["']?[ \t]{0,40}[:=][ \t]{0,40}\\?["']?${NOT_A_SECRET}[^\s"'\\{[]{4}`, "i"),
  /:\/\/[^\s/:@]{0,200}:(?![$%{[])[^\s/@]{1,200}@/,
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY/,
  // The prefixes of AWS, GitHub, GitLab, Slack and Vault credentials, and of any JWT.
  /\b(AKIA|gh[pousr]_|github_pat_|glpat-|xox[bap]-|hvs\.|eyJ)[\w-]{16}/,
];

/** Each place, such as `jobspec, line 12` or `key shop/db/password`. */
export const suspectsIn = (inputs: Bag): string[] => search(inputs, []);

function search(value: unknown, path: Path): string[] {
  if (typeof value === "string") return placesIn(value, String(path.at(-1)), formatPath(path));
  if (Array.isArray(value)) return value.flatMap((item, index) => search(item, [...path, index]));
  if (!isBag(value)) return [];
  // An entry of the key/value store is known by its path.
  if (typeof value.path === "string" && typeof value.value === "string") {
    return placesIn(value.value, value.path, `key ${value.path}`);
  }
  return Object.entries(value).flatMap(([key, item]) => search(item, [...path, key]));
}

function placesIn(text: string, name: string, place: string): string[] {
  if (SECRET_NAME.test(name) && SECRET_VALUE.test(text)) return [place];
  const lines = text.trimEnd().split("\n");
  const numbers = lines.flatMap((line, index) =>
    SECRET_LINES.some((pattern) => pattern.test(line)) ? [index + 1] : [],
  );
  if (numbers.length === 0) return [];
  return [lines.length === 1 ? place : `${place}, ${numbers.length === 1 ? "line" : "lines"} ${numbers.join(", ")}`];
}

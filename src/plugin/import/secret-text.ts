/** Finds the parts of a text that look like secrets: by the name that they are given, by their form, or by entropy. */
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { byEntropy, SHORTEST_TOKEN } from "./entropy.ts";
import { isLiteral, isSecretName } from "./secret-names.ts";

export interface Span {
  start: number;
  end: number;
  /** What the text calls it, such as `DB_PASSWORD`. */
  name?: string;
}

/** The spans are in order, and do not overlap. `name` is what the whole text is called. */
export function secretsIn(text: string, name = ""): Span[] {
  if (isSecretName(name) && isLiteral(text.trim())) return [{ start: 0, end: text.length, name }];
  const spans = [...byName(text), ...byForm(text), ...byLibrary(text), ...byEntropy(text, name), ...inEscaped(text)];
  const merged: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && text.slice(last.end, span.start).trim() === "") last.end = Math.max(last.end, span.end);
    else merged.push({ ...span });
  }
  return merged;
}

/** Each pattern ends where the value starts. Every repeat in this file is bounded or anchored, for linear time. */
const NAMINGS = [
  /(?<![\w./-])(?<name>[\w./-]{2,200})["']?\]?[ \t]{0,80}(?::=?|=>?)[ \t]{0,80}(?![ \t=])/g,
  /(?<![\w-])--?(?<name>[\w.-]{2,80})(?:",\s{0,80}(?=")| (?=[^\s=-]))/g,
  /\b(?<name>requirepass|masterauth) (?=[^\s=])/g,
  /\bvariable[ \t]{1,9}"?(?<name>[\w-]{2,80})"?[^{}\n]{0,9}\{[^{}]{0,400}?\bdefault[ \t]{0,80}=[ \t]{0,80}/g,
  /<(?<name>[\w.-]{2,80})>(?=[^<\n]{1,400}<\/)/g,
];
const QUOTED = [
  /"(?<value>(?:[^"\\\n]|\\.){0,9999})"/dy,
  /'(?<value>[^'\n]{0,9999})'/dy,
  /<<-?(\w+)\r?\n(?<value>[^\0]{0,9999}?)\r?\n[ \t]{0,80}\1\b/dy,
  /[|>][+-]?\r?\n(?<indent>[ \t]{1,80})(?<value>.{1,9999}(?:\r?\n\k<indent>.{1,9999}){0,200})/dy,
];
/** A setting that has a line to itself reaches to the end of it. */
const REST_OF_LINE = /(?<value>[^\r\n]{0,9999}[^\s,])/dy;
const WORD = /(?<value>(?:[^\s"'\\;&<]|\\[^nrt"]){1,9999})/dy;
const STARTS_LINE = /(?<=^[ \t]{0,200}(?:export |- )?["']?)/my;
const EXPRESSION = /^(?:(?:var|local|each|env|meta)\.|\w+\(|[{[])/;

function matchAt(pattern: RegExp, text: string, index: number) {
  pattern.lastIndex = index;
  return pattern.exec(text) ?? undefined;
}

function spanOf(match: RegExpMatchArray | undefined): Span | undefined {
  const [start, end] = match?.indices?.groups?.value ?? [];
  return start === undefined || end === undefined ? undefined : { start, end };
}

function* byName(text: string): Generator<Span> {
  for (const pattern of NAMINGS) {
    let reached = 0;
    for (const { 0: naming, index, groups: { name = "" } = {} } of text.matchAll(pattern)) {
      if (index < reached || !isSecretName(name)) continue;
      const at = index + naming.length;
      const quoted = spanOf(QUOTED.map((form) => matchAt(form, text, at)).find(Boolean));
      // A template gives its variable an expression, unless that is in quotes.
      if (!quoted && text.charAt(index - 1) === "$") continue;
      const isSetting = matchAt(STARTS_LINE, text, index) && !/["'<]/.test(text.charAt(index - 1) + naming.charAt(0));
      const span = quoted ?? spanOf(matchAt(isSetting ? REST_OF_LINE : WORD, text, at));
      const value = span && text.slice(span.start, span.end).trim();
      // After a colon, two slashes make the name the scheme of an address.
      if (!value || !isLiteral(value) || (!quoted && (EXPRESSION.test(value) || value.startsWith("//")))) continue;
      reached = span.end;
      yield { ...span, name };
    }
  }
}

const FORMS = [
  // The password in `postgres://web:password@db`, with or without the scheme.
  /(?<![\w.%+:-])(?!mailto:)[\w.%+-]{0,80}:(?<value>[^\s"'/:][^\s"'/]{0,200})@(?!sha\d)[\w[{$]/dg,
  // The same in the form of Go's MySQL driver, which allows a slash.
  /(?<![\w.%+:-])[\w.%+-]{1,80}:(?<value>[^\s"']{1,200})@(?:tcp|unix)\(/dg,
  /\bBearer (?<value>[\w.~+/=-]{16,9999})/dg,
  /\b(?<value>eyJ[\w-]{8,9999}\.[\w-]{8,9999}\.[\w-]{0,9999})/dg,
  /(?<value>-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,9}-----(?:[^-]|-(?!-)){0,20000}(?:-----END [A-Z ]{1,40}-----)?)/dg,
  // A hashed password, as crypt and htpasswd write it.
  /(?<value>\$(?:2[abxy]|apr1|argon2\w{1,2}|[156y])\$[\w$./=,+]{20,200})/dg,
  // Secretlint 13.1 finds these tokens only at their usual lengths.
  /\b(?<value>(?:[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[abps]-|hv[bs]\.)[\w-]{8,9999})/dg,
];

const byForm = (text: string): Span[] =>
  FORMS.flatMap((form) => [...text.matchAll(form)])
    .filter(({ groups: { value = "" } = {} }) => isLiteral(value) && !/\}\}$/.test(value))
    .flatMap((match) => spanOf(match) ?? []);

/** The first rule obeys comments in the text. The others report a whole address, where only the password is secret. */
const UNUSED_RULES = /-(filter-comments|basicauth|database-connection-string)$/;

type Rule = (typeof rules)[number];
type Source = Parameters<NonNullable<ReturnType<Rule["create"]>["file"]>>[0];

let reported: (readonly number[])[] = [];
// Secretlint's own runner sets up every rule again for each text, so the rules are called directly.
const scanners = rules
  .filter(({ meta }) => !UNUSED_RULES.test(meta.id))
  .map((rule) =>
    rule.create(
      {
        sharedOptions: {},
        createTranslator: () => () => ({ message: "", messageId: "", data: undefined }),
        report: ({ range }) => void reported.push(range),
        ignore() {},
      },
      { enableIDScanRule: true },
    ),
  );

const REST_OF_TOKEN = /[\w+/=-]*/y;

function byLibrary(text: string): Span[] {
  if (text.length < SHORTEST_TOKEN) return [];
  reported = [];
  // The rules read no other part of a source, unless it has a file's name.
  for (const { file } of scanners) file?.({ content: text, ext: "" } as Source);
  // Secretlint 13.1's rule for AWS keys ends its range too early, by the length of the key's name.
  return reported.map(([start = 0, end = 0]) => ({
    start,
    end: end + (matchAt(REST_OF_TOKEN, text, end)?.[0].length ?? 0),
  }));
}

const STRING = /(?<!\\)"(?<value>[^"\\\n]*(?:\\.[^"\\\n]*)*)"/dg;
const CHARACTER = /\\u[\da-fA-F]{4}|\\.|[^\\]/gs;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t" };

/** One character of a string in JSON or HCL. */
const decode = (written: string): string =>
  written.length === 6
    ? String.fromCharCode(Number.parseInt(written.slice(2), 16))
    : (ESCAPES[written.slice(1)] ?? written.slice(-1));

/** The text that the inside of a quoted string stands for. */
export const unescaped = (written: string): string => written.replace(CHARACTER, decode);

/** A string with escapes may hold a whole file, such as a template in a JSON job. */
function* inEscaped(text: string): Generator<Span> {
  if (!text.includes("\\")) return;
  for (const match of text.matchAll(STRING)) {
    const { start = 0, end = 0 } = spanOf(match) ?? {};
    const written = text.slice(start, end);
    const spans = written.includes("\\") ? secretsIn(unescaped(written)) : [];
    if (spans.length === 0) continue;
    const offsets = Array.from(written.matchAll(CHARACTER), ({ index }) => start + index);
    for (const span of spans) yield { ...span, start: offsets[span.start] ?? end, end: offsets[span.end] ?? end };
  }
}

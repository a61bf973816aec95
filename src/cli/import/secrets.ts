/** Separates the secrets of a jobspec or a policy from the text around them, so that the rest can stay in a file. */
import { type Field, fieldAt, itemOf } from "../../model/field.ts";
import { formatPath, type Path } from "../../model/path.ts";
import { positionAt } from "../../model/position.ts";
import { asBag, type Bag, isBag, mapValues, own } from "../../model/value.ts";
import { type Span, secretsIn, unescaped } from "../../plugin/import/secret-text.ts";
import { containsSecret, Secret } from "../../plugin/secrets.ts";
import type { Importable } from "./object.ts";
import { MixedText } from "./program/compose.ts";
import type { Reader } from "./reader.ts";

const MOST_LINES = 20;

/** The text of a file input, if it is secret only because of these spans. */
function suspectText({ resource, inputs, whollySecret }: Importable, key: string) {
  const [value, traits] = [inputs[key], resource.inputs[key]?.traits];
  if (!traits?.fileEnding || traits.secret || whollySecret?.includes(key)) return undefined;
  const text = value instanceof Secret && typeof value.value === "string" ? value.value : "";
  const spans = secretsIn(text);
  return spans.length > 0 ? { text, spans } : undefined;
}

/** Each secret in a field that is not declared secret, such as `jobspec, line 12` or `key shop/db/password`. */
function placesOfSecrets(object: Importable): string[] {
  return Object.entries(object.inputs).flatMap(([key, value]) => {
    const suspect = suspectText(object, key);
    if (!suspect) return placesIn(own(object.resource.inputs, key), value, [key]);
    const lines = new Set(suspect.spans.slice(0, MOST_LINES).map(({ start }) => positionAt(suspect.text, start).line));
    return [
      `${key}, ${lines.size === 1 ? "line" : "lines"} ${[...lines].join(", ")}${suspect.spans.length > MOST_LINES ? " and more" : ""}`,
    ];
  });
}

function placesIn(field: Field | undefined, value: unknown, path: Path): string[] {
  if (field?.traits.secret) return [];
  if (value instanceof Secret) return [formatPath(path)];
  if (Array.isArray(value)) return value.flatMap((each, index) => placesIn(itemOf(field), each, [...path, index]));
  if (!isBag(value)) return [];
  if (typeof value.path === "string" && value.value instanceof Secret) return [`key ${value.path}`];
  return Object.entries(value).flatMap(([key, each]) => placesIn(fieldAt(field, key), each, [...path, key]));
}

/** The object with the inputs for its program, which give the same object as the imported ones. */
export async function withSecretsApart(object: Importable, reader: Reader) {
  if (!containsSecret(object.inputs)) return { ...object, hasSecrets: false, places: [] };
  return { ...object, inputs: await inputsFor(object, reader), hasSecrets: true, places: placesOfSecrets(object) };
}

async function inputsFor(object: Importable, reader: Reader): Promise<Bag> {
  const jobspec = object.inputs.json ? undefined : suspectText(object, "jobspec");
  // A span is in a quoted string, where a backslash starts an escape, or in a heredoc, where it does not.
  for (const decode of jobspec ? [unescaped, String] : []) {
    const inputs = jobspec && withVariables(object.inputs, jobspec.text, jobspec.spans, decode);
    if (inputs && (await reader.changes(object, inputs)).length === 0) return inputs;
  }
  return mapValues(object.inputs, (value, key) => {
    const suspect = suspectText(object, key);
    return suspect ? new MixedText(suspect.text, suspect.spans) : value;
  });
}

/** A job whose secrets are HCL variables has a jobspec that Pulumi's previews and Nomad's UI can show too. */
function withVariables(inputs: Bag, text: string, spans: Span[], decode: (written: string) => string): Bag {
  const given = asBag(asBag(inputs.hcl2).vars);
  const [defaults, added] = [new Map<string, Secret>(), new Map<string, string>()];
  let [jobspec, offset] = ["", 0];
  for (const { start, end, name = "secret" } of spans) {
    const value = decode(text.slice(start, end));
    jobspec += text.slice(offset, start);
    offset = end;
    // A default cannot refer to a variable, but its own variable can be given the value.
    if (/\bdefault\s*=\s*"$/.test(text.slice(Math.max(0, start - 100), start))) {
      defaults.set(name, new Secret(value));
      continue;
    }
    const wanted = name
      .toLowerCase()
      .replace(/\W+/g, "_")
      .replace(/^(?![a-z])_*/, "secret_");
    const isTaken = (one: string) =>
      (added.get(one) ?? value) !== value || new RegExp(String.raw`\bvariable\s+"?${one}\b`).test(text);
    let variable = wanted;
    for (let count = 2; isTaken(variable); count++) variable = `${wanted}_${count}`;
    added.set(variable, value);
    jobspec += `\${var.${variable}}`;
  }
  const blocks = [...added.keys()].map((variable) => `\nvariable "${variable}" {\n  type = string\n}\n`);
  const vars = { ...Object.fromEntries(defaults), ...given };
  for (const [variable, value] of added) vars[variable] = new Secret(value);
  return { ...inputs, jobspec: jobspec + text.slice(offset) + blocks.join(""), hcl2: { ...asBag(inputs.hcl2), vars } };
}

/** Turns imported objects into a program. Nothing here reads or writes a file. */
import { type Field, fieldAt, itemOf, type Traits } from "../../../model/field.ts";
import { canonicalJson } from "../../../model/json.ts";
import type { Path } from "../../../model/path.ts";
import { Code } from "../../../model/syntax.ts";
import { isBag, mapValues, own } from "../../../model/value.ts";
import type { Span } from "../../../plugin/import/secret-text.ts";
import { reveal, Secret } from "../../../plugin/secrets.ts";
import type { Named } from "../names.ts";
import type { Dependency } from "../object.ts";
import { type Language, PLACEHOLDER, placeholderOf } from "./languages.ts";
import { SecretKeys } from "./secret-keys.ts";

/** A text with secrets in it. Its file has a placeholder for each, which the program fills from the configuration. */
export class MixedText {
  readonly text: string;
  readonly spans: Span[];

  constructor(text: string, spans: Span[]) {
    this.text = text;
    this.spans = spans;
  }
}

export interface Program {
  /** The program's text, given the name of the folder of its files. */
  source(folder: string): string;
  /** The jobspecs and policies that the program reads, by name. */
  files: Map<string, string>;
  /** The values that the program needs in the stack's configuration, and that are not there yet. */
  secrets: SecretKeys["added"];
  /** For each object that has `unreadMaps`, the key of the configuration that holds each. */
  unreadKeys: Map<Named, Record<string, string>>;
}

/** `config` is what the stack's configuration holds already. */
export function compose(pkg: string, objects: Named[], language: Language, config: Map<string, unknown>): Program {
  const composer = new Composer(pkg, objects, language, config);
  for (const object of objects) composer.declare(object);
  const { declarations, files, keys, unreadKeys, hasPlaceholders } = composer;
  const preamble = (folder: string) =>
    language.preamble(pkg, { folder: files.size > 0 ? folder : undefined, hasSecrets: keys.isUsed, hasPlaceholders });
  return {
    source: (folder) => `${[...preamble(folder), ...declarations].filter(Boolean).join("\n\n")}\n`,
    files,
    secrets: keys.added,
    unreadKeys,
  };
}

/** A block with more instances than this gets a list of its own, so that the program does not grow quadratically. */
const MOST_INLINE = 3;

class Composer {
  readonly declarations: string[] = [];
  readonly files = new Map<string, string>();
  readonly keys: SecretKeys;
  readonly unreadKeys: Program["unreadKeys"] = new Map();
  hasPlaceholders = false;
  readonly #pkg: string;
  readonly #language: Language;
  readonly #objects: Named[];
  readonly #indexes = new Map<string, Map<unknown, Named[]>>();
  readonly #progress = new Map<Named, "begun" | "declared">();
  readonly #byAddress: Map<string | undefined, Named>;
  /** The addresses that each object refers to by a value. */
  readonly #referred = new Map<Named, string[]>();
  readonly #lists = new Map<Dependency, string[]>();

  constructor(pkg: string, objects: Named[], language: Language, config: Map<string, unknown>) {
    this.#pkg = pkg;
    this.#objects = objects;
    this.#byAddress = new Map(objects.map((object) => [object.address, object]));
    this.#language = language;
    this.keys = new SecretKeys(config);
  }

  /** Declares an object once, after those that it refers to. */
  declare(object: Named): void {
    if (this.#progress.has(object)) return;
    this.#progress.set(object, "begun");
    this.#referred.set(object, []);
    const { resource, variable, logicalName, outputs } = object;
    const fields = resource.inputs;
    const inputs = mapValues(object.inputs, (value, key) => this.#rewrite(object, [key], own(fields, key), value));
    // A job names its namespace inside its jobspec, where no reference can stand.
    const dependsOn = Object.entries(fields).flatMap(([key, { traits }]) =>
      key in inputs ? [] : (this.#referent(object, traits.refersTo, outputs[key])?.variable ?? []),
    );
    // A reference says which instance of a block is meant.
    const isReferred = (dependency: Dependency) => this.#referred.get(object)?.some((one) => dependency.has(one));
    for (const dependency of object.dependencies ?? []) {
      if (!isReferred(dependency)) dependsOn.push(...this.#itemsFor(dependency));
    }
    this.declarations.push(
      this.#language.declare({
        variable: this.#language.syntax.name(variable),
        type: `${this.#pkg}.${resource.name}`,
        name: logicalName,
        inputs,
        fields,
        dependsOn,
      }),
    );
    this.#progress.set(object, "declared");
  }

  /** What stands for a dependency in a list of them. */
  #itemsFor(dependency: Dependency): string[] {
    const known = this.#lists.get(dependency);
    if (known) return known;
    const members = [...dependency].flatMap((address) => this.#byAddress.get(address) ?? []);
    for (const member of members) this.declare(member);
    const { syntax, declareList, spread } = this.#language;
    const declared = members.filter((member) => this.#progress.get(member) === "declared");
    let items = declared.map(({ variable }) => syntax.name(variable));
    if (items.length > MOST_INLINE) {
      const list = syntax.name(`all${declared[0]?.resource.name}${this.declarations.length}`);
      this.declarations.push(declareList(list, items));
      items = [spread(list)];
    }
    this.#lists.set(dependency, items);
    return items;
  }

  /** The value, with code in place of each secret, file and reference. */
  #rewrite(
    object: Named,
    path: Path,
    field: Field | undefined,
    value: unknown,
    refersTo = field?.traits.refersTo,
  ): unknown {
    if (value instanceof Secret) return this.#secret(object, path, field, reveal(value));
    if (value instanceof MixedText) return this.#mixed(object, path, field, value);
    const shape = field?.traits.shape;
    const item = itemOf(field);
    if (Array.isArray(value)) {
      // A secret in a list of keys is named after its key, which stays the same when others come and go.
      const pathOf = (each: unknown, index: number) =>
        isBag(each) && each.path ? [String(each.path)] : [...path, index];
      return value.map((each, index) => this.#rewrite(object, pathOf(each, index), item, each, refersTo));
    }
    if (isBag(value)) {
      // Nomad gives the keys of a map in another order each time.
      const keys = shape?.kind === "object" ? Object.keys(value) : Object.keys(value).sort();
      return Object.fromEntries(
        keys.map((key) => [key, this.#rewrite(object, [...path, key], fieldAt(field, key), value[key])]),
      );
    }
    const referent = this.#referent(object, refersTo, value);
    if (referent) return new Code(`${referent.variable}.${referent.output}`);
    return this.#file(object, field?.traits.fileEnding, value) ?? value;
  }

  #secret(object: Named, path: Path, field: Field | undefined, value: unknown): Code {
    const isText = typeof value === "string";
    const [input, key] = [String(path[0]), this.keys.for(object, path, isText ? value : canonicalJson(value))];
    if (object.unreadMaps?.includes(input))
      this.unreadKeys.set(object, { ...this.unreadKeys.get(object), [input]: key });
    return new Code(this.#language.secret(key, field, isText));
  }

  #mixed(object: Named, path: Path, field: Field | undefined, { text, spans }: MixedText): Code {
    // A text that has a placeholder of its own, or cannot be a file, goes into the configuration whole.
    if (new RegExp(PLACEHOLDER).test(text) || !text.isWellFormed()) return this.#secret(object, path, field, text);
    const pieces = spans.flatMap(({ start, end, name }, index) => [
      text.slice(spans[index - 1]?.end ?? 0, start),
      placeholderOf(this.keys.for(object, [name ?? "secret"], text.slice(start, end))),
    ]);
    const open = pieces.join("") + text.slice(spans.at(-1)?.end);
    const file = this.#file(object, field?.traits.fileEnding, open);
    this.hasPlaceholders = true;
    return new Code(this.#language.filled(file?.text ?? this.#language.syntax.text(open)));
  }

  #file({ variable }: Named, ending: string | undefined, text: unknown): Code | undefined {
    if (!ending || typeof text !== "string" || text === "" || !text.isWellFormed()) return undefined;
    const stem = variable.replace(/(?<=[a-z\d])[A-Z]/g, "-$&").toLowerCase();
    const name = stem + (/^\s*\{/.test(text) ? ".json" : ending);
    if (this.files.has(name)) return undefined;
    this.files.set(name, text);
    return new Code(this.#language.file(name));
  }

  /** The imported object that a value names. Two objects that name each other get one reference between them. */
  #referent(from: Named, refersTo: Traits["refersTo"], value: unknown) {
    if (!refersTo || typeof value !== "string") return undefined;
    const isInScope = ({ outputs }: Named, scope: string) =>
      outputs[scope] === undefined || (outputs[scope] || "default") === (from.outputs[scope] || "default");
    for (const output of refersTo.outputs) {
      const sameName = this.#index(refersTo.type, output).get(value) ?? [];
      const [object, another] =
        sameName.length > 1
          ? sameName.filter((one) => isInScope(one, "namespace") && isInScope(one, "partition"))
          : sameName;
      if (!object || another) continue;
      this.declare(object);
      const { syntax } = this.#language;
      if (this.#progress.get(object) !== "declared") continue;
      if (object.address) this.#referred.get(from)?.push(object.address);
      return { variable: syntax.name(object.variable), output: syntax.name(output) };
    }
    return undefined;
  }

  /** The objects of one type, by the value of one output. A secret output matches no text. */
  #index(type: string, output: string): Map<unknown, Named[]> {
    const key = `${type}.${output}`;
    const ofType = () => this.#objects.filter(({ resource }) => resource.name === type);
    const index = this.#indexes.get(key) ?? Map.groupBy(ofType(), ({ outputs }) => outputs[output]);
    this.#indexes.set(key, index);
    return index;
  }
}

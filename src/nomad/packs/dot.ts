/** What `.` is in a pack's templates, and the functions that read it. */

import { ANY, type Type } from "../../hcl/types.ts";
import { isBag } from "../../model/value.ts";
import { deeper } from "../../template/budget.ts";
import { toBytes, toText } from "../../template/bytes.ts";
import { type Functions, fail, failing, fn } from "../../template/function.ts";
import {
  type Dict,
  fromData,
  intOrFloat,
  isDict,
  Struct,
  sortedEntries,
  strings,
  typeOf,
  type Value,
} from "../../template/values.ts";
import type { Pack } from "./load.ts";
import { withDependencies } from "./load.ts";
import type { Variable, Variables } from "./variables.ts";

const SELF = "_self";

/** A variable's value as Go holds it. A list of objects has a type of its own there, which `toStringList` shows. */
export function toTemplateValue(value: unknown, type: Type, depth = 0): Value {
  const next = deeper(depth);
  if (Array.isArray(value)) {
    const items = value.map((item, index) => toTemplateValue(item, type.of(index), next));
    const hasObjects = value.length > 0 ? value.every(isBag) : ["map", "object"].includes(type.item?.kind ?? "");
    return hasObjects ? Object.assign(items, { itemType: "map[string]interface {}" }) : items;
  }
  if (!isBag(value)) return fromData(value, intOrFloat);
  return new Map(Object.entries(value).map(([key, item]) => [toBytes(key), toTemplateValue(item, type.of(key), next)]));
}

function metaOf({ metadata: { app, pack, integration, dependencies }, folder }: Pack): Dict {
  const listed = dependencies.map((one) => ({ [one.alias || one.name]: { id: one.alias || one.name, ...one } }));
  const meta = { app, pack: { ...pack, path: folder }, dependencies: listed, ...(integration && { integration }) };
  return toTemplateValue(meta, ANY) as Dict;
}

/** One pack's variables and metadata. Each template gets its own, since `set` and `merge` change a dict in place. */
class PackData extends Struct {
  readonly type = "parser.PackData";
  readonly pack: Pack;
  readonly #declared: Map<string, Variable>;
  readonly #onSecret: () => void;
  readonly #values: Dict = new Map();
  #meta: Dict | undefined;

  constructor(pack: Pack, variables: Variables, onSecret: () => void) {
    super();
    this.pack = pack;
    this.#declared = variables.get(pack) ?? new Map();
    this.#onSecret = onSecret;
  }

  get meta(): Dict {
    this.#meta ??= metaOf(this.pack);
    return this.#meta;
  }

  /** The variables, of which at least the named ones are filled in. */
  variables(names: Iterable<string> = this.#declared.keys()): Dict {
    for (const name of names) {
      const variable = this.#declared.get(name);
      if (!variable || this.#values.has(toBytes(name))) continue;
      if (variable.isSecret) this.#onSecret();
      this.#values.set(toBytes(name), toTemplateValue(variable.value, variable.type));
    }
    return this.#values;
  }

  member(): undefined {}

  plain(): Value {
    return new Map([
      ["vars", this.variables()],
      ["meta", this.meta],
    ]);
  }
}

/** A dict of a pack's dependencies, with its own data under `_self`. */
class Context extends Map<string, Value> {
  readonly itemType = "parser.PackContextable";
  readonly data: PackData;

  constructor(pack: Pack, variables: Variables, onSecret: () => void) {
    super(pack.dependencies.map((one) => [toBytes(one.path.at(-1) ?? ""), new Context(one, variables, onSecret)]));
    this.data = new PackData(pack, variables, onSecret);
    this.set(SELF, this.data);
  }

  override has(key: string): boolean {
    return this.get(key) !== undefined;
  }

  override get(key: string): Value | undefined {
    if (super.has(key)) return super.get(key);
    const name = toBytes(this.data.pack.metadata.pack.name);
    if (["my", "nomad_pack", name].includes(key))
      fail(`.${toText(key)} belongs to the older syntax of packs; set parserV1`);
    return key === "Name" ? name : undefined;
  }
}

export const dotOf = (pack: Pack, variables: Variables, onSecret: () => void): Value =>
  new Context(pack, variables, onSecret);

/** In the older syntax, variables are fields: `.my.count`, or `.redis.count`. Only the top pack sees those of the others. */
export function olderDotOf(pack: Pack, variables: Variables, onSecret: () => void): Value {
  const dot: Dict = new Map([["nomad_pack", metaOf(pack)]]);
  for (const one of pack.path.length === 1 ? withDependencies(pack).reverse() : [pack]) {
    const values = new PackData(one, variables, onSecret).variables();
    for (const name of ["my", one.metadata.pack.name, one.path.at(-1) ?? ""]) dot.set(toBytes(name), values);
  }
  return dot;
}

export function dataOf(context: Value): PackData {
  if (context instanceof Context) return context.data;
  if (context instanceof PackData) return context;
  return fail(`the last argument must be a pack, such as . or $, but is ${typeOf(context)}`);
}

/** The value at a path with dots, if there is one. */
const lookUp = (dict: Dict, path: string) =>
  path.split(".").reduce((value: Value | undefined, key) => (isDict(value) ? value.get(key) : undefined), dict);

const variableAt = (path: string, context: Value) =>
  lookUp(dataOf(context).variables(toText(path).split(".", 1)), path);

function metaAt(path: string, context: Value): string | undefined {
  const value = lookUp(dataOf(context).meta, path);
  return typeof value === "string" ? value : undefined;
}

function dependenciesOf(context: Value): Dict {
  if (!(context instanceof Context)) fail(`needs a pack, such as . or $, but got ${typeOf(context)}`);
  return new Map([...context].filter(([key]) => key !== SELF));
}

const treeOf = (context: Value, parent = ""): string[] =>
  sortedEntries(dependenciesOf(context)).flatMap(([key, inner]) => [
    `${parent}.${key}`,
    ...treeOf(inner, `${parent}.${key}`),
  ]);

/** A nil value counts as present. */
const orElse = (value: Value | undefined, otherwise: () => Value) => (value === undefined ? otherwise() : value);

export const dotFunctions: Functions = {
  var: fn(["string", "any"], (path, context) => orElse(variableAt(path, context), () => "")),
  must_var: fn(["string", "any"], (path, context) =>
    orElse(variableAt(path, context), () => fail(`there is no variable "${toText(path)}"`)),
  ),
  vars: fn(["any"], (context) => dataOf(context).variables()),
  meta: fn(["string", "any"], (path, context) => metaAt(path, context) ?? ""),
  must_meta: fn(
    ["string", "any"],
    (path, context) => metaAt(path, context) ?? fail(`the metadata has no "${toText(path)}"`),
  ),
  metas: fn(["any"], (context) => dataOf(context).meta),
  deps: fn(["any"], dependenciesOf),
  deps_tree: fn(["any"], (context) => strings(treeOf(context))),
};

export const olderDotFunctions = failing(
  [...Object.keys(dotFunctions), "fileRelative"],
  "it belongs to the newer syntax of packs; take out parserV1",
);

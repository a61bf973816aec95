/** What `pulumi convert --from terraform` asks for: the Terraform schema with its Pulumi names, in the bridge's JSON. */
import type { Field, Fields } from "../../model/field.ts";
import { resultFields } from "../../model/function.ts";
import { type Package, tokenOf } from "../../model/package.ts";
import { isPublic } from "../../model/schema.ts";
import { type Bag, mapValues } from "../../model/value.ts";
import { attributeName, memberName } from "./names.ts";

/** The bridge's numbers for Terraform's value types. */
const TYPES = { boolean: 1, integer: 2, number: 3, string: 4, list: 5, map: 6, set: 7, any: 8 };

interface Nesting {
  pkg: Package;
  owners: string[];
  isOutput: boolean;
}

/** One thing as Terraform declares it, and what Pulumi makes of it. */
interface Described {
  schema: Bag;
  info: Bag;
}

export function terraformMapping(pkg: Package) {
  const describe = (owner: string, inputs: Fields, outputs: Fields = {}) => {
    const [given, got] = [inputs, outputs].map((fields, index) =>
      attributes(fields, { pkg, owners: [owner], isOutput: index > 0 }),
    );
    const fields = { ...got?.info, ...given?.info };
    return { schema: { ...got?.schema, ...given?.schema }, info: { tok: tokenOf(pkg, owner), fields } };
  };
  const byName = <M extends { name: string; inputs: Fields }>(members: M[], outputs: (member: M) => Fields) =>
    split(members.map((each) => [memberName(pkg, each.name), describe(each.name, each.inputs, outputs(each))]));

  const provider = describe("Provider", pkg.settings);
  const resources = byName(pkg.resources, ({ outputs = {} }) => outputs);
  const dataSources = byName(pkg.functions, resultFields);
  return {
    name: pkg.name,
    version: pkg.version,
    provider: { schema: provider.schema, resources: resources.schema, dataSources: dataSources.schema },
    config: provider.info.fields,
    resources: resources.info,
    dataSources: dataSources.info,
  };
}

function split(entries: [string, Described][]): Described {
  const all = Object.fromEntries(entries);
  return { schema: mapValues(all, ({ schema }) => schema), info: mapValues(all, ({ info }) => info) };
}

function attributes(fields: Fields, nesting: Nesting): Described {
  const entries = Object.entries(fields).filter(([, field]) => isPublic(field));
  return split(
    entries.map(([key, field]) => {
      const { shape, required, computed, replaces, secret } = field.traits;
      const { schema, info } = typeOf(field, { ...nesting, owners: [...nesting.owners, key] });
      const presence = nesting.isOutput ? { computed: true } : required ? { required } : { optional: true, computed };
      return [
        attributeName(nesting.pkg, nesting.owners, key, shape.kind === "list"),
        { schema: { ...schema, ...presence, forceNew: replaces, sensitive: secret }, info: { ...info, name: key } },
      ];
    }),
  );
}

function typeOf({ traits: { shape } }: Field, nesting: Nesting): Described {
  if (shape.kind === "object") {
    // Terraform has a block, of which it allows one. The converter looks for its names with or without an index.
    const { schema, info: fields } = attributes(shape.fields, nesting);
    return {
      schema: { type: TYPES.list, maxItems: 1, element: { resource: schema } },
      info: { maxItemsOne: true, fields, element: { fields } },
    };
  }
  if (shape.kind !== "list" && shape.kind !== "map") return { schema: { type: TYPES[shape.kind] }, info: {} };

  const type = TYPES[shape.kind === "list" && shape.form === "set" ? "set" : shape.kind];
  const item = shape.item.traits.shape;
  if (shape.kind === "list" && item.kind === "object") {
    const { schema, info: fields } = attributes(item.fields, nesting);
    return { schema: { type, element: { resource: schema } }, info: { element: { fields } } };
  }
  const { schema, info } = typeOf(shape.item, nesting);
  return { schema: { type, element: { schema } }, info: { element: info } };
}

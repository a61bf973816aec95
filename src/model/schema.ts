/** The Pulumi package schema, from which the SDKs are generated. */

import { capitalize } from "./api.ts";
import { inSchema } from "./example.ts";
import type { Field, Fields } from "./field.ts";
import { type ProviderFunction, resultFields } from "./function.ts";
import { listFilters, type Package, tokenOf } from "./package.ts";
import type { Resource } from "./resource.ts";
import { type Bag, isZero, mapValues } from "./value.ts";

/** Where a field stands, which decides the names of its types. */
interface Site {
  pkg: Package;
  types: Bag;
  owner: string;
  /** Function results promise every nested field. */
  isResult?: boolean;
  isConfig?: boolean;
}

/** This names the generated types as the published SDKs do, so that a program that uses them still compiles. */
const compatibility = "tfbridge20";

/** Where a release's plugin archives are. `./dev release --url` has the bundler define it. */
declare const STEPPE_DOWNLOAD_URL: string | undefined;
const builtInUrl = typeof STEPPE_DOWNLOAD_URL === "string" ? STEPPE_DOWNLOAD_URL : undefined;

export function packageSchema(pkg: Package, pluginDownloadURL = builtInUrl) {
  const types: Bag = {};
  const site = (owner: string): Site => ({ pkg, types, owner });
  const byToken = <M extends { name: string }>(members: M[], describe: (member: M, site: Site) => Bag) =>
    Object.fromEntries(members.map((member) => [tokenOf(pkg, member.name), describe(member, site(member.name))]));
  const settings = properties(pkg.settings, site("Provider"));
  return {
    name: pkg.name,
    displayName: pkg.displayName,
    version: pkg.version,
    description: pkg.description,
    license: "Apache-2.0",
    publisher: "Steppe",
    pluginDownloadURL,
    meta: { moduleFormat: "(.*)(?:/[^/]*)" },
    language: {
      nodejs: { respectSchemaVersion: true, compatibility },
      python: {
        respectSchemaVersion: true,
        compatibility,
        inputTypes: "classes-and-dicts",
        pyproject: { enabled: true },
      },
      go: {
        respectSchemaVersion: true,
        importBasePath: `github.com/pulumi/pulumi-${pkg.name}/sdk/v${Number.parseInt(pkg.version, 10)}/go/${pkg.name}`,
        generateResourceContainerTypes: true,
        generateExtraInputTypes: true,
      },
      csharp: { respectSchemaVersion: true, compatibility, packageReferences: { Pulumi: "3.*" } },
    },
    config: { variables: properties(pkg.settings, { ...site(""), isConfig: true }) },
    provider: {
      description: `A connection to one ${pkg.displayName} cluster.`,
      inputProperties: settings,
      // Provider outputs that are not strings would come back as JSON text.
      properties: mapValues(settings, (setting) => (setting.type === "string" ? setting : undefined)),
      methods: { terraformConfig: terraformConfigToken(pkg) },
    },
    resources: byToken(pkg.resources, resourceSchema),
    functions: { ...byToken(pkg.functions, functionSchema), [terraformConfigToken(pkg)]: terraformConfigSchema },
    types,
  };
}

export const terraformConfigToken = ({ name }: Package): string => `pulumi:providers:${name}/terraformConfig`;

const terraformConfigSchema = {
  description: "The provider's settings under Terraform's names, each one secret, for use with a Terraform module.",
  // No SDK shows this input. Pulumi 3.277 would rewrite its true type, `#/provider`, and then warn of that.
  inputs: { type: "object", properties: { __self__: { $ref: "pulumi.json#/Any" } }, required: ["__self__"] },
  outputs: {
    type: "object",
    properties: {
      result: { description: "The settings.", type: "object", additionalProperties: { $ref: "pulumi.json#/Any" } },
    },
    required: ["result"],
  },
};

function resourceSchema(resource: Resource<unknown>, site: Site): Bag {
  const { inputs, outputs = {} } = resource;
  const state = properties({ ...inputs, ...outputs }, site);
  return {
    description: `${describeWithRelease(resource, site.pkg)}\n\nImport ID: \`${resource.importId}\`.\n\n${inSchema(site.pkg.name, resource)}`,
    deprecationMessage: resource.deprecated,
    inputProperties: properties(inputs, site),
    requiredInputs: keys(inputs, isRequired),
    properties: state,
    required: [...keys(inputs, isAlwaysSet), ...keys(outputs, isPromised)],
    stateInputs: { type: "object", properties: state },
    listInputs: { type: "object", properties: properties(listFilters(resource), site) },
  };
}

function functionSchema(fn: ProviderFunction<unknown>, site: Site): Bag {
  const inputs = properties(fn.inputs, site);
  const outputs = resultFields(fn);
  return {
    description: `${describeWithRelease(fn, site.pkg)}\n\n${inSchema(site.pkg.name, fn)}`,
    deprecationMessage: fn.deprecated,
    inputs: isZero(inputs) ? undefined : { type: "object", properties: inputs, required: keys(fn.inputs, isRequired) },
    outputs: {
      type: "object",
      properties: { ...inputs, ...properties(outputs, { ...site, isResult: true }) },
      required: [...new Set([...keys(fn.inputs, isAlwaysSet), ...keys(outputs, isPromised)])],
    },
  };
}

export const isPublic = ({ traits }: Field): boolean => !traits.legacy && !traits.internal;
const isRequired = ({ traits }: Field) => traits.required === true;
const isPromised = ({ traits }: Field) => traits.required !== false;
const isAlwaysSet = ({ traits }: Field) => Boolean(traits.required ?? (traits.computed || traits.autoNamed));

const keys = (fields: Fields, test: (field: Field) => boolean): string[] =>
  Object.entries(fields).flatMap(([key, field]) => (isPublic(field) && test(field) ? [key] : []));

function properties(fields: Fields, site: Site): Record<string, Bag> {
  return mapValues(fields, (field, key) => {
    if (!isPublic(field)) return undefined;
    const { secret, replaces, deprecated, shape, typeName, csharpName } = field.traits;
    const part = typeName ?? capitalize(shape.kind === "list" ? singular(key) : key);
    return {
      ...typeOf(field, { ...site, owner: site.isConfig && !site.owner ? key : site.owner + part }),
      description: describe(field, site.pkg),
      secret,
      willReplaceOnChanges: replaces,
      deprecationMessage: deprecated && capitalize(deprecated),
      language: csharpName && { csharp: { name: csharpName } },
    };
  });
}

export const singular = (name: string): string => name.replace(/ies$/, "y").replace(/(?<!s)s$/, "");

export const describeWithRelease = ({ description, since }: { description: string; since?: string }, pkg: Package) =>
  since ? `${description} Needs ${pkg.displayName} ${since}.` : description;

/** A field's description, with what its declaration adds. */
export function describe({ traits }: Field, pkg: Package): string {
  const quoted = (values: readonly unknown[]) => values.map((value) => `\`${value}\``).join(", ");
  const sentences = [
    describeWithRelease(traits, pkg),
    traits.choices && `One of ${quoted(traits.choices)}.`,
    traits.default !== undefined && traits.default !== "" && `The default is \`${JSON.stringify(traits.default)}\`.`,
    traits.assumed !== undefined && `The default is \`${JSON.stringify(traits.assumed)}\`.`,
    traits.autoNamed && "Generated from the resource's name when left out.",
    traits.env && `Falls back on ${traits.env.map((variable) => `\`${variable}\``).join(", then ")}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

function typeOf({ traits }: Field, outer: Site): Bag {
  const { shape, description, choices = [], enumerated, sharedTypeName } = traits;
  const site = { ...outer, owner: sharedTypeName ?? outer.owner };
  const named = (type: Bag) => {
    const token = `${site.pkg.name}:${site.isConfig ? "config" : "index"}/${site.owner}:${site.owner}`;
    site.types[token] ??= { description, ...type };
    return { $ref: `#/types/${token}` };
  };
  switch (shape.kind) {
    case "any":
      return { $ref: "pulumi.json#/Any" };
    case "list":
      return { type: "array", items: typeOf(shape.item, site) };
    case "map":
      return { type: "object", additionalProperties: typeOf(shape.item, site) };
    case "object": {
      const required = keys(shape.fields, site.isResult ? isPromised : isRequired);
      return named({ type: "object", properties: properties(shape.fields, site), required });
    }
    default:
      return enumerated ? named({ type: "string", enum: [...choices.map(enumMember), UNSET] }) : { type: shape.kind };
  }
}

/** Members such as `>=` need a name that is an identifier in every language. */
const SYMBOLS: Record<string, string> = { "=": "Equal", "!": "Not", "<": "Less", ">": "Greater", "*": "Any" };

/** Pulumi 3.277 hands saved outputs straight to the SDK, and the Python SDK fails on a value that its enum lacks. */
const UNSET = { name: "Unset", value: "", description: "The same as leaving the property out." };

const enumMember = (value: string) => ({
  name: value
    .replace(/[=!<>*]/g, (symbol) => ` ${SYMBOLS[symbol]} `)
    .split(/[^A-Za-z0-9]+/)
    .map(capitalize)
    .join(""),
  value,
});

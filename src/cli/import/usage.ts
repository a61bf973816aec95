/** Finds mistakes in a command line before the cluster is read, and gives hints about a correct one. */
import { findFields } from "../../model/field.ts";
import type { Resource } from "../../model/resource.ts";
import { asBag, asList } from "../../model/value.ts";
import type { ConnectionOptions } from "../connection.ts";
import { UsageError } from "../host.ts";
import type { PackageName } from "../packages.ts";
import { type Filters, keyPrefixes } from "./listing.ts";
import type { Importable } from "./object.ts";
import { isKeyType, type TypeOptions } from "./types.ts";

export interface ImportOptions extends ConnectionOptions, TypeOptions, Filters {
  /** A Terraform state file. */
  from?: string;
  providerAlias?: string;
  out?: string;
  json?: boolean;
  program?: boolean;
}

export function refuseMisuse(name: PackageName, options: ImportOptions, types: Resource<unknown>[]): void {
  const misplaced =
    name === "nomad" ? (options.keys && "--keys") || (options.partition && "--partition") : options.spec && "--spec";
  if (misplaced) throw new UsageError(`${misplaced} does not apply to ${name}.`);
  if (options.out === "-" && options.json)
    throw new UsageError("--json and `--out -` cannot both have standard output.");
  if (types.length === 0) throw new UsageError("--exclude-type leaves no type to import.");
  if (options.from === undefined && options.providerAlias) throw new UsageError("--provider-alias needs --from.");
  if (options.from !== undefined) {
    const decided = (["keys", "prefer", "spec", "partition"] as const).find((option) => options[option]);
    if (decided)
      throw new UsageError(`--${decided} does not go with --from, where the state says what to take and as what.`);
    return;
  }

  const prefixes = keyPrefixes(options);
  if (options.keys && !types.some(isKeyType))
    throw new UsageError("--keys needs the type that --exclude-type leaves out.");
  if (types.some(isKeyType) && prefixes.some((prefix) => /^\/*$/.test(prefix))) {
    const option = options.keys ? "--keys" : "--prefix";
    throw new UsageError(`${option} needs a prefix, such as shop/. The whole store holds other programs' data too.`);
  }
  if (options.type && types.some(isKeyType) && prefixes.length === 0) {
    throw new UsageError("keys need a prefix: give --keys shop/.");
  }
}

/** The summary's hints about results that the user may not have expected. */
export function hintsFor(
  options: ImportOptions,
  types: Resource<unknown>[],
  found: Importable[],
  hasOurSdk: boolean,
): string[] {
  const isFlagged = options.address || options.token || options.set;
  const additions = hasOurSdk ? [] : [...new Set(found.flatMap(additionsIn))];
  const hints = [
    options.from === undefined &&
      types.some(isKeyType) &&
      keyPrefixes(options).length === 0 &&
      "No keys were taken. To add some, give --keys with their prefix.",
    options.keys &&
      !found.some(({ resource }) => isKeyType(resource)) &&
      `No keys were taken under ${options.keys.join(", ")}.`,
    additions.length > 0 &&
      `These need Steppe's SDK, which was not found here: ${additions.join(", ")}. \`steppe use --sdk\` installs it.`,
    isFlagged &&
      found.length > 0 &&
      "Pulumi does not see --address, --token or --set: its stack or environment must name this same cluster.",
  ];
  return hints.filter((hint) => typeof hint === "string");
}

/** The type, or the inputs, that the published SDK lacks. */
function additionsIn({ resource, inputs }: Importable): string[] {
  if (resource.addition) return [resource.name];
  const has = (value: unknown, [key, ...rest]: string[]): boolean =>
    key === undefined
      ? value !== undefined
      : has(asBag(value)[key], rest) || asList(value).some((item) => has(item, [key, ...rest]));
  const added = findFields(resource.inputs, ({ traits }) => traits.addition);
  return added.filter(([path]) => has(inputs, path.split("."))).map(([path]) => `${resource.name}.${path}`);
}

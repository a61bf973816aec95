/** What is wrong with a command line, found before the cluster is read, and what to tell of one that is right. */
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { asBag } from "../../model/value.ts";
import type { ConnectionOptions } from "../connection.ts";
import { isDirectory, readJson, readText } from "../files.ts";
import { UsageError } from "../host.ts";
import type { PackageName } from "../packages.ts";
import type { Found } from "./discover.ts";
import { type Filters, keyPrefixes } from "./listing.ts";
import { isKeyType, type TypeOptions } from "./types.ts";

export interface ImportOptions extends ConnectionOptions, TypeOptions, Filters {
  out?: string;
  json?: boolean;
}

export function refuseMisuse(name: PackageName, options: ImportOptions, types: string[]): void {
  const misplaced =
    name === "nomad" ? (options.keys && "--keys") || (options.partition && "--partition") : options.spec && "--spec";
  if (misplaced) throw new UsageError(`${misplaced} does not apply to ${name}.`);
  if (options.out === "-" && options.json)
    throw new UsageError("--json and `--out -` cannot both have standard output.");
  if (types.length === 0) throw new UsageError("--exclude-type leaves no type to import.");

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

export function refuseTarget(file: string): void {
  if (isDirectory(file)) throw new UsageError(`--out takes a file, and ${file} is a directory.`);
  if (!isDirectory(dirname(file)))
    throw new UsageError(`--out names a file in ${dirname(file)}, which does not exist.`);
  if (existsSync(file) && readText(file) && !Array.isArray(asBag(readJson(file)).resources)) {
    throw new Error(`${file} exists and is not an import file, so it is left alone. Choose another with --out.`);
  }
}

/** What the summary adds about things that the user may have expected to be otherwise. */
export function hintsFor(options: ImportOptions, types: string[], found: Found[], hasOurSdk: boolean): string[] {
  const isFlagged = options.address || options.token || options.set;
  const hints = [
    types.some(isKeyType) &&
      keyPrefixes(options).length === 0 &&
      "No keys were taken. To add some, give --keys with their prefix.",
    options.keys &&
      !found.some(({ type }) => isKeyType(type)) &&
      `No keys were taken under ${options.keys.join(", ")}.`,
    options.spec &&
      !hasOurSdk &&
      found.some(({ type }) => type === "Job") &&
      "Jobs given as spec need Steppe's SDK, which was not found here.",
    isFlagged &&
      found.length > 0 &&
      "Pulumi does not see --address, --token or --set: its stack or environment must name this same cluster.",
  ];
  return hints.filter((hint) => typeof hint === "string");
}

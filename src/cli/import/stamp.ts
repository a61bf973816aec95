/** Tells a file that the command wrote, and may write again, from one that a person has edited. */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { asBag } from "../../model/value.ts";
import { isDirectory, readJson, readText } from "../files.ts";
import { asJson, UsageError } from "../host.ts";

export const checksumOf = (contents: unknown): string =>
  createHash("sha256").update(JSON.stringify(contents)).digest("hex").slice(0, 12);

/** Pulumi ignores the key that it does not know. */
export const importFileText = (resources: unknown[]): string => asJson({ resources, checksum: checksumOf(resources) });

export function refuseTarget(file: string): void {
  if (isDirectory(file)) throw new UsageError(`--out takes a file, and ${file} is a directory.`);
  if (!isDirectory(dirname(file)))
    throw new UsageError(`--out names a file in ${dirname(file)}, which does not exist.`);
  if (!existsSync(file) || !readText(file)) return;
  const { resources, checksum, ...rest } = asBag(readJson(file));
  const isImportFile = Array.isArray(resources);
  if (isImportFile && (resources.length === 0 || checksum === checksumOf(resources)) && Object.keys(rest).length === 0)
    return;
  const fact = isImportFile ? "has been edited" : "exists and is not an import file";
  throw new Error(`${file} ${fact}, so it is left alone. Remove it, or choose another with --out.`);
}

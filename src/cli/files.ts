import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import which from "which";
import type { Environment } from "../model/package.ts";
import { withoutBom } from "../model/text.ts";

/** Runs a read of files that may be missing, unreadable or malformed, and returns nothing if it fails. */
export function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

export const isFile = (path: string): boolean => attempt(() => statSync(path).isFile()) ?? false;

export const isDirectory = (path: string): boolean => attempt(() => statSync(path).isDirectory()) ?? false;

export const COMMIT_LIMIT_MEGABYTES = 10;

export const isTooLargeToCommit = (file: string): boolean =>
  (attempt(() => statSync(file).size) ?? 0) > COMMIT_LIMIT_MEGABYTES * 1e6;

export const namesIn = (directory: string): string[] => attempt(() => readdirSync(directory).sort()) ?? [];

export const readText = (file: string): string => attempt(() => new TextDecoder().decode(readFileSync(file))) ?? "";

export const readJson = (file: string): unknown => attempt(() => JSON.parse(readText(file)));

/** A file of the user's, with what it takes to write it back as it was. */
export interface TextFile {
  file: string;
  encoding: "utf8" | "utf16le";
  bom: string;
  text: string;
}

export function openText(file: string, bytes: Buffer = readFileSync(file)): TextFile {
  // Windows PowerShell saves UTF-16, which Pulumi and pip read.
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? "utf16le" : "utf8";
  const whole = bytes.toString(encoding);
  const text = withoutBom(whole);
  const bom = whole.slice(0, whole.length - text.length);
  if (text.includes("\0") || !Buffer.from(whole, encoding).equals(bytes)) {
    throw new Error(`${file} is not UTF-8 text. Save it as UTF-8.`);
  }
  return { file, encoding, bom, text };
}

/** Writes in place, which keeps the file's mode, owner and links. */
export const rewrite = ({ file, encoding, bom }: TextFile, text: string): void =>
  writeFileSync(file, bom + text, encoding);

/** A relative path with forward slashes, which reads the same on every system. */
export const portablePath = (from: string, to: string): string => relative(from, to).replaceAll(sep, "/");

export function isInside(directory: string, path: string): boolean {
  const way = relative(directory, path);
  return !isAbsolute(way) && way.split(sep)[0] !== "..";
}

/** The directory and each one above it. */
export function ancestors(directory: string): string[] {
  const parent = dirname(directory);
  return parent === directory ? [directory] : [directory, ...ancestors(parent)];
}

/** The first of these files in the directory, or in the nearest one above it that has one. */
export const findUp = (directory: string, ...names: string[]): string | undefined =>
  ancestors(directory)
    .flatMap((above) => names.map((name) => join(above, name)))
    .find(isFile);

const SUFFIXES = process.platform === "win32" ? [".exe", ".cmd"] : [""];

export const executableIn = (directory: string, name: string): string | undefined =>
  SUFFIXES.map((suffix) => join(directory, name + suffix)).find(isFile);

export const onPath = (name: string, env: Environment = process.env): string | undefined =>
  (env.PATH && which.sync(name, { path: env.PATH, nothrow: true })) || undefined;

import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import which from "which";
import type { Environment } from "../model/package.ts";

/** For a look at files that may be missing, unreadable or malformed, where that only means "nothing here". */
export function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

export const isFile = (path: string): boolean => attempt(() => statSync(path).isFile()) ?? false;

export const isDirectory = (path: string): boolean => attempt(() => statSync(path).isDirectory()) ?? false;

export const namesIn = (directory: string): string[] => attempt(() => readdirSync(directory).sort()) ?? [];

export const readText = (file: string): string => attempt(() => new TextDecoder().decode(readFileSync(file))) ?? "";

export const readJson = (file: string): unknown => attempt(() => JSON.parse(readText(file)));

export function isSamePlace(a: string, b: string): boolean {
  return attempt(() => realpathSync(a) === realpathSync(b)) ?? false;
}

/** The directory and each one above it. */
export function ancestors(directory: string): string[] {
  const parent = dirname(directory);
  return parent === directory ? [directory] : [directory, ...ancestors(parent)];
}

const SUFFIXES = process.platform === "win32" ? [".exe", ".cmd"] : [""];

export const executableIn = (directory: string, name: string): string | undefined =>
  SUFFIXES.map((suffix) => join(directory, name + suffix)).find(isFile);

export const onPath = (name: string, env: Environment = process.env): string | undefined =>
  (env.PATH && which.sync(name, { path: env.PATH, nothrow: true })) || undefined;

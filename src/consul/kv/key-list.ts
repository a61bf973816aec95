/** The entries of a Keys resource, each of which is written or only read. */
import { type Entries, entryOf, type Store, textOf, withoutLeadingSlash } from "./entry.ts";

export interface Key {
  path: string;
  value?: string;
  flags: number;
  delete: boolean;
  name: string;
  default: string;
}

export const isOnlyRead = ({ name, value }: Key): boolean => Boolean(name && !value);

export const writtenKeys = (keys: Key[] = []): Key[] => keys.filter((key) => !isOnlyRead(key));

export const entriesOf = (keys?: Key[]): Entries =>
  new Map(writtenKeys(keys).map(({ path, value = "", flags }) => [path, { value, flags }]));

/** The keys that leave the program and asked to be deleted, and those that leave it and stay in Consul. */
export function keysLeaving(old: Key[] = [], wanted: Key[] = []) {
  const remaining = new Set(wanted.map(({ path }) => path));
  const leaving = old.filter(({ path }) => !remaining.has(path));
  const removed = new Set(leaving.filter((key) => key.delete).map(({ path }) => withoutLeadingSlash(path)));
  const kept = [...entriesOf(leaving).keys()].filter((path) => !removed.has(path));
  return { removed: [...removed], kept };
}

/** Each written entry as Consul has it. A missing key loses its entry, so that the next update writes it. */
export const refreshed = (keys: Key[], live: Store): Key[] =>
  keys.flatMap((key) => {
    const stored = live.get(key.path);
    if (isOnlyRead(key)) return [key];
    return stored ? [{ ...key, ...entryOf(stored) }] : [];
  });

/** The values of named keys, by name. A missing or empty key gives its default. */
export function variables(keys: { name: string; path: string; default?: string }[], live: Store) {
  const valueAt = (path: string, stored = live.get(withoutLeadingSlash(path))) => stored && textOf(stored);
  return Object.fromEntries(
    keys.flatMap((key) => (key.name ? [[key.name, valueAt(key.path) || key.default || ""]] : [])),
  );
}

export const pathsOf = (keys: { path: string }[]): string[] => keys.map(({ path }) => withoutLeadingSlash(path));

/** An import ID lists paths between commas, or as a JSON array where that would be unclear. */
export const importIdOf = (path: string): string => (/,|^[\s[{]|\s$/.test(path) ? JSON.stringify([path]) : path);

export function parsePaths(importId: string): string[] {
  const paths: unknown = importId.startsWith("[")
    ? JSON.parse(importId)
    : importId.split(",").map((path) => path.trim());
  const isPath = (path: unknown): path is string => typeof path === "string" && path !== "";
  if (Array.isArray(paths) && paths.length > 0 && paths.every(isPath))
    return [...new Set(paths.map(withoutLeadingSlash))];
  throw new Error("a path is missing, or is not text");
}

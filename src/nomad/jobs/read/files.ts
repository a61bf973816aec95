import { isUtf8 } from "node:buffer";
import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, resolve, sep } from "node:path";
import { globSync } from "tinyglobby";
import type { Filesystem } from "../../../hcl/jobspec/filesystem.ts";
import { MAX_ENTRIES, MAX_TEXT_BYTES, TOO_MANY } from "../../../model/limits.ts";

/** Nomad's filesystem functions, which its server refuses to run. Relative paths start from the directory. */
export function filesystemIn(directory: string): Filesystem {
  const absolute = (path: string) => resolve(directory, expandHome(path));
  return {
    abspath: (path) => resolve(directory, path).replaceAll(sep, "/"),
    basename: (path) => basename(path) || (path ? sep : "."),
    dirname: parentOf,
    pathexpand: expandHome,
    file(path) {
      const bytes = contentsOf(absolute(path));
      if (!isUtf8(bytes)) throw new Error(`"${path}" is not UTF-8 text; read it with filebase64`);
      return bytes.toString();
    },
    filebase64: (path) => contentsOf(absolute(path)).toString("base64"),
    fileexists: (path) => sizeOf(absolute(path)) !== undefined,
    fileset: (path, pattern) => filesMatching(resolve(directory, path), pattern),
  };
}

/** The parent as Go finds it: all up to the last separator, cleaned. Node.js would drop a trailing separator first. */
function parentOf(path: string): string {
  const parent = join(path.slice(0, Math.max(path.lastIndexOf("/"), path.lastIndexOf(sep)) + 1));
  return parent.length > 1 && parent.endsWith(sep) ? parent.slice(0, -1) : parent;
}

function expandHome(path: string): string {
  if (!path.startsWith("~")) return path;
  if (!/^~($|[/\\])/.test(path)) throw new Error(`"${path}" names another user's home directory`);
  return resolve(join(homedir(), path.slice(1)));
}

function sizeOf(path: string): number | undefined {
  const found = statSync(path, { throwIfNoEntry: false });
  if (found && !found.isFile()) throw new Error(`"${path}" is not a regular file`);
  return found?.size;
}

function contentsOf(path: string): Buffer {
  const size = sizeOf(path);
  if (size === undefined) throw new Error(`there is no file "${path}"`);
  if (size > MAX_TEXT_BYTES) throw new Error(`"${path}" is over the limit of ${MAX_TEXT_BYTES / 2 ** 20} MiB`);
  return readFileSync(path);
}

function filesMatching(cwd: string, pattern: string): string[] {
  let seen = 0;
  const counting = (path: string) => {
    const entries = seen > MAX_ENTRIES ? [] : readdirSync(path, { withFileTypes: true });
    seen += entries.length;
    return entries;
  };
  // Nomad's patterns have no groups and no negation, and start from the folder even with a slash.
  const escaped = pattern.replace(/\\.|[()!+@|]/g, (sign) => (sign.length === 1 ? `\\${sign}` : sign));
  const fs = { readdirSync: counting as unknown as typeof readdirSync };
  const found = globSync(escaped.replace(/^\/+/, ""), { cwd, fs, dot: true, extglob: false, expandDirectories: false });
  if (seen > MAX_ENTRIES) throw new Error(`the search meets ${TOO_MANY}`);
  return (pattern.includes("**") ? found.filter((path) => !goesInCircle(cwd, path)) : found).sort();
}

/** tinyglobby follows a link to a folder above it once, which would give each file twice. */
function goesInCircle(root: string, path: string): boolean {
  const steps = path.split("/");
  const folders = steps.map((_, count) => realpathSync.native(join(root, ...steps.slice(0, count))));
  return !steps.includes("..") && new Set(folders).size < folders.length;
}

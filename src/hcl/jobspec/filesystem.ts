import { isUtf8 } from "node:buffer";
import { readFile, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, join, resolve, sep } from "node:path";
import { MAX_TEXT_BYTES } from "../../model/limits.ts";
import { quote } from "../text.ts";
import { glob } from "./glob.ts";

/** Nomad's filesystem functions, which its server refuses to run. Each gives its result as HCL. */
const functions: Record<string, (directory: string, ...args: string[]) => string | Promise<string>> = {
  abspath: (directory, path) => quote(resolve(directory, path).replaceAll(sep, "/")),
  basename: (_, path) => quote(basename(path) || (path ? sep : ".")),
  dirname: (_, path) => quote(parentOf(path)),
  pathexpand: (_, path) => quote(expandHome(path)),
  file: async (directory, path) => {
    const bytes = await contentsOf(resolve(directory, expandHome(path)));
    if (!isUtf8(bytes)) throw new Error(`"${path}" is not UTF-8 text; read it with filebase64`);
    return quote(bytes.toString());
  },
  filebase64: async (directory, path) =>
    quote((await contentsOf(resolve(directory, expandHome(path)))).toString("base64")),
  fileexists: async (directory, path) => String((await sizeOf(resolve(directory, expandHome(path)))) !== undefined),
  fileset: async (directory, path, pattern) =>
    `convert([${(await glob(resolve(directory, path), pattern)).map(quote).join(", ")}], set(string))`,
};

export const filesystemFunctions = Object.keys(functions);

export async function callFilesystem(name: string, args: readonly unknown[], directory: string): Promise<string> {
  const run = functions[name];
  const arity = (run?.length ?? 0) - 1;
  if (!run || args.length !== arity || args.some((arg) => typeof arg === "object")) {
    throw new Error(`it takes ${arity === 1 ? "one string" : "two strings"}`);
  }
  return run(directory, ...args.map(String));
}

/** As Go has it: all up to the last separator, cleaned. Node would drop a trailing separator first. */
function parentOf(path: string): string {
  const parent = join(path.slice(0, Math.max(path.lastIndexOf("/"), path.lastIndexOf(sep)) + 1));
  return parent.length > 1 && parent.endsWith(sep) ? parent.slice(0, -1) : parent;
}

function expandHome(path: string): string {
  if (!path.startsWith("~")) return path;
  if (!/^~($|[/\\])/.test(path)) throw new Error(`"${path}" names another user's home directory`);
  return resolve(join(homedir(), path.slice(1)));
}

async function sizeOf(path: string): Promise<number | undefined> {
  const found = await stat(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw error;
  });
  if (found && !found.isFile()) throw new Error(`"${path}" is not a regular file`);
  return found?.size;
}

async function contentsOf(path: string): Promise<Buffer> {
  const size = await sizeOf(path);
  if (size === undefined) throw new Error(`there is no file "${path}"`);
  if (size > MAX_TEXT_BYTES) throw new Error(`"${path}" is over the limit of ${MAX_TEXT_BYTES / 2 ** 20} MiB`);
  return readFile(path);
}

import { posix } from "node:path";
import { trimEnd } from "../bytes.ts";
import { type Functions, fn } from "../function.ts";

const lastPart = (path: string) => path.slice(path.lastIndexOf("/") + 1);

const cleaned = (path: string) => trimEnd(posix.normalize(path), /\//) || "/";

const base = fn(["string"], (path) => (path === "" ? "." : lastPart(trimEnd(path, /\//)) || "/"));
const dir = fn(["string"], (path) => cleaned(path.slice(0, path.lastIndexOf("/") + 1)));
const clean = fn(["string"], cleaned);
const ext = fn(["string"], (path) => /\.[^.]*$/.exec(lastPart(path))?.[0] ?? "");
const isAbs = fn(["string"], (path) => path.startsWith("/"));

/** The `os` forms use slashes on every system, so that a pack renders the same everywhere. */
export const pathFunctions: Functions = {
  ...{ base, dir, clean, ext, isAbs },
  ...{ osBase: base, osDir: dir, osClean: clean, osExt: ext, osIsAbs: isAbs },
};

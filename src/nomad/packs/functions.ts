/** nomad-pack's functions for files and text, and those of sprig that reach outside the template. */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { joined } from "../../template/budget.ts";
import { fromBuffer, toBytes, toText } from "../../template/bytes.ts";
import { format } from "../../template/format.ts";
import { type Functions, fail, failing, fn } from "../../template/function.ts";
import type { Randomness } from "../../template/sprig/random.ts";
import { isList } from "../../template/values.ts";
import { dataOf } from "./dot.ts";
import type { Files } from "./files.ts";

const SPEW_OPTIONS = ["Indent", "MaxDepth", "ContinueOnMethod", "SortKeys", "SpewKeys"].concat(
  ["Methods", "PointerMethods", "PointerAddresses", "Capacities"].map((name) => `Disable${name}`),
);

export const textFunctions: Functions = {
  toStringList: fn(["any"], (value) => {
    const items = isList(value) && !value.itemType ? value : [value];
    return `[${joined(items, ", ", (item) => format(item, { verb: "q", flags: "" }))}]`;
  }),
  ...failing(
    ["spewDump", "spewPrintf", "customSpew", ...SPEW_OPTIONS.map((option) => `with${option}`)],
    "Steppe does not have this debugging function; use toPrettyJson",
  ),
};

export function fileFunctions(folder: string, files: Files): Functions {
  const read = (path: string, name: string) => fromBuffer(files.read(path, JSON.stringify(name)));
  return {
    packPath: fn([], () => toBytes(folder)),
    fileContents: fn(["string"], (bytes) => {
      const name = toText(bytes);
      // nomad-pack resolves a path from its working directory, which for a pack's own files is the pack's folder.
      const [inProject, inPack] = [resolve(name), resolve(folder, name)];
      return read(!existsSync(inProject) && existsSync(inPack) ? inPack : inProject, name);
    }),
    fileRelative: fn(["string", "any"], (name, context) =>
      read(join(dataOf(context).pack.folder, toText(name)), toText(name)),
    ),
  };
}

/** `onSecret` is told of each value, since environment variables often hold credentials. */
export function environmentFunctions(allowed: string[], onSecret: (text: string) => void): Functions {
  function read(bytes: string): string {
    const name = toText(bytes);
    if (!allowed.includes(name)) fail(`to let the pack read the environment variable "${name}", list it in allowEnv`);
    const value = process.env[name] ?? "";
    onSecret(value);
    return toBytes(value);
  }
  return {
    env: fn(["string"], read),
    expandenv: fn(["string"], (text) =>
      text.replace(/\$(?:\{([^${}]+)\}|(\w+))/g, (_, braced, bare) => read(braced ?? bare)),
    ),
  };
}

/** The same seed gives the same bytes, and the bytes do not reveal the seed. */
export function seededBytes(seed: string): Randomness["bytes"] {
  let draws = 0;
  return (count) => createHash("shake256", { outputLength: count }).update(`${seed} ${draws++}`).digest();
}

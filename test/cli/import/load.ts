import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { transformSync } from "esbuild";

const requireHere = createRequire(import.meta.url);

/** Runs a TypeScript file as CommonJS, and gives its exports. `modules` has a path or a stand-in for some imports. */
export function runTypeScript(file: string, modules: Record<string, string | object>) {
  const { code } = transformSync(readFileSync(file, "utf8"), { loader: "ts", format: "cjs" });
  const load = (name: string, found = modules[name] ?? name) =>
    typeof found === "string" ? requireHere(found) : found;
  const module = { exports: {} };
  new Function("require", "module", "__dirname", code)(load, module, dirname(file));
  return module.exports;
}

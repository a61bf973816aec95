import { createRequire } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";
import { packageNames } from "../build/index.ts";
import { writeAtomically } from "../files.ts";
import { dist, root } from "../paths.ts";
import { buildSdks, sdkDirectory } from "../sdk/index.ts";
import type { Program } from "./stack.ts";

/** A TypeScript example's program, bound to the generated SDKs with no `npm install` in its directory. */
export const loadExample = (name: string) =>
  loadProgram(join(root, "examples", "typescript", name, "program.ts"), name);

/** Like `loadExample`, for any file that exports a `program`. */
export async function loadProgram(file: string, name: string): Promise<Program> {
  await buildSdks("nodejs");
  const alias = Object.fromEntries(packageNames.map((sdk) => [`@pulumi/${sdk}`, sdkDirectory("nodejs", sdk)]));
  const { outputFiles } = await build({
    entryPoints: [file],
    bundle: true,
    platform: "node",
    alias,
    external: ["@pulumi/pulumi", ...Object.values(alias)],
    write: false,
  });
  const compiled = join(dist, "examples", `${name}.cjs`);
  await writeAtomically(compiled, outputFiles.map(({ text }) => text).join(""));
  return createRequire(import.meta.url)(compiled).program;
}

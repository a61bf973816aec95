import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { makeIfStale, writeAtomically } from "../files.ts";
import { dist, root } from "../paths.ts";
import { bundle, embeddedPackages, loadedOnUse } from "./bundle.ts";
import { launcher, windowsLauncher } from "./launcher.ts";
import { thirdPartyNotices } from "./notices.ts";

export const packageNames = ["nomad", "consul"] as const;
export type PackageName = (typeof packageNames)[number];

export const executables = readdirSync(join(root, "src", "bin")).map((file) => basename(file, ".ts"));
export const notices = "THIRD-PARTY-NOTICES.txt";

/** Where a build goes, and the address that its schemas name for the plugins' archives. */
export interface Build {
  directory: string;
  url?: string;
}

export const usualBuild: Build = { directory: dist };

export const schemaFile = (name: PackageName, { directory } = usualBuild) => join(directory, "schema", `${name}.json`);

const sources = ["src", "scripts/build", "package.json", "package-lock.json"].map((path) => join(root, path));

/** Brings `dist/bin` up to date, and returns its path. */
export function buildExecutables({ directory, url } = usualBuild): Promise<string> {
  const bin = join(directory, "bin");
  return makeIfStale(bin, sources, async () => {
    const inputs = embeddedPackages.map((name) => `node_modules/${name}`);
    // Without this, the launchers would be read as ES modules, like the rest of the package.
    await writeAtomically(join(bin, "package.json"), '{ "type": "commonjs" }\n');
    const entries = { ...loadedOnUse, ...Object.fromEntries(executables.map((name) => [name, `src/bin/${name}.ts`])) };
    for (const [name, entry] of Object.entries(entries)) {
      const bundled = await bundle(entry, url);
      inputs.push(...bundled.inputs);
      await writeAtomically(join(bin, `${name}.cjs`), bundled.code);
    }
    for (const name of executables) {
      await writeAtomically(join(bin, name), launcher(name, executables), 0o755);
      await writeAtomically(join(bin, `${name}.cmd`), windowsLauncher(name));
    }
    await writeAtomically(join(bin, notices), await thirdPartyNotices(inputs));
  });
}

/** Brings `dist/schema` up to date, and returns its path. */
export function buildSchemas(build = usualBuild): Promise<string> {
  return makeIfStale(join(build.directory, "schema"), sources, async () => {
    const { packageSchema } = await import("../../src/model/schema.ts");
    const { nomad } = await import("../../src/nomad/index.ts");
    const { consul } = await import("../../src/consul/index.ts");
    const schemas = { nomad: packageSchema(nomad, build.url), consul: packageSchema(consul, build.url) };
    for (const name of packageNames) {
      await writeAtomically(schemaFile(name, build), `${JSON.stringify(schemas[name], null, 2)}\n`);
    }
  });
}

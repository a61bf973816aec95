import { copyFile, mkdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buildSchemas, type PackageName, packageNames, schemaFile } from "../build/index.ts";
import { makeIfStale } from "../files.ts";
import { dist, npmBin } from "../paths.ts";
import { openProject } from "../pulumi/project.ts";
import { run } from "../run.ts";
import { type Language, languageHosts } from "./hosts.ts";

export const sdkDirectory = (language: Language, name: PackageName) => join(dist, "sdk", language, name);

/** Brings one language's SDKs up to date. */
export async function buildSdks(language: Language): Promise<void> {
  await buildSchemas();
  const build = (name: PackageName) =>
    makeIfStale(sdkDirectory(language, name), [schemaFile(name), import.meta.dirname], () => generate(language, name));
  await Promise.all(packageNames.map(build));
}

async function generate(language: Language, name: PackageName) {
  const [out, partial] = [sdkDirectory(language, name), `${sdkDirectory(language, name)}.partial`];
  const project = await openProject({ path: [await languageHosts()] });
  try {
    await mkdir(partial, { recursive: true });
    await project.cli("package", "gen-sdk", schemaFile(name), "--language", language, "--out", partial);
    const generated = join(partial, language);
    const installable = language === "nodejs" ? await compile(generated) : generated;
    // pyproject.toml names a README that the generator does not write, and pip warns of that.
    await writeFile(join(installable, "README.md"), `The SDK of Steppe's ${name} provider for Pulumi.\n`);
    await rm(out, { recursive: true, force: true });
    await rename(installable, out);
  } finally {
    await rm(partial, { recursive: true, force: true });
    await project.stop();
  }
}

/** Compiles with the SDK's own strict settings, into the directory that its makers would publish. */
async function compile(sources: string): Promise<string> {
  await run(npmBin("tsc"), ["--declarationMap", "false", "--sourceMap", "false"], { cwd: sources });
  await copyFile(join(sources, "package.json"), join(sources, "bin", "package.json"));
  return join(sources, "bin");
}

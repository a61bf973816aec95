import { mkdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { COMPILER_FLAGS, finishNodeSdk, finishPythonSdk } from "../../src/cli/use/sdk/generated.ts";
import { type Build, buildSchemas, type PackageName, packageNames, schemaFile, usualBuild } from "../build/index.ts";
import { makeIfStale } from "../files.ts";
import { npmBin, root } from "../paths.ts";
import { openProject } from "../pulumi/project.ts";
import { run } from "../run.ts";
import { type Language, languageHosts } from "./hosts.ts";

export const sdkDirectory = (language: Language, name: PackageName, { directory } = usualBuild) =>
  join(directory, "sdk", language, name);

const sources = [import.meta.dirname, join(root, "src", "cli", "use", "sdk", "generated.ts")];

/** Brings one language's SDKs up to date. */
export async function buildSdks(language: Language, build = usualBuild): Promise<void> {
  await buildSchemas(build);
  const update = (name: PackageName) =>
    makeIfStale(sdkDirectory(language, name, build), [schemaFile(name, build), ...sources], () =>
      generate(language, name, build),
    );
  await Promise.all(packageNames.map(update));
}

async function generate(language: Language, name: PackageName, build: Build) {
  const out = sdkDirectory(language, name, build);
  const partial = `${out}.partial`;
  const project = await openProject({ path: [await languageHosts()] });
  try {
    await mkdir(partial, { recursive: true });
    await project.cli("package", "gen-sdk", schemaFile(name, build), "--language", language, "--out", partial);
    const generated = join(partial, language);
    if (language === "nodejs") await run(npmBin("tsc"), COMPILER_FLAGS, { cwd: generated });
    const installable = (language === "nodejs" ? finishNodeSdk : finishPythonSdk)(generated, name);
    await rm(out, { recursive: true, force: true });
    await rename(installable, out);
  } finally {
    await rm(partial, { recursive: true, force: true });
    await project.stop();
  }
}

/** Moves a project to Steppe's SDKs, which the user's own Pulumi generates from the schemas. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packageSchema } from "../../../model/schema.ts";
import { asJson, type Host, UsageError } from "../../host.ts";
import { type PackageName, packages } from "../../packages.ts";
import { type Project, runtimeOf } from "../../project.ts";
import { runTool } from "../../pulumi.ts";
import { writeForGo } from "./go.ts";
import { writeForJava } from "./java.ts";
import { writeForNode } from "./nodejs.ts";
import { writeForPython } from "./python.ts";
import type { Writer } from "./writer.ts";
import { writeForYaml } from "./yaml.ts";

const writers = new Map<string, Writer>([
  ["nodejs", writeForNode],
  ["python", writeForPython],
  ["go", writeForGo],
  ["java", writeForJava],
  ["yaml", writeForYaml],
]);

/** Pulumi reads a YAML program's types from the plugin, so its SDK serves only to name a plugin to download. */
export const needsSdks = (project: Project, server: string | undefined): boolean =>
  runtimeOf(project).name !== "yaml" || server !== undefined;

/**
 * Writes the SDKs into the project. Nothing uses them until the returned function is called. With a `server`, they have
 * Pulumi download the plugins from there. Without one, they leave the plugins to the launchers.
 */
export async function writeSdks(project: Project, names: PackageName[], server: string | undefined, host: Host) {
  const language = runtimeOf(project).name;
  const write = writers.get(language);
  if (!write) {
    throw new UsageError(
      `--sdk serves ${[...writers.keys()].join(", ")}, and this project's runtime is ${language}. Run \`steppe use\`, and then see "Other languages" in docs/install-details.md.`,
    );
  }
  const work = mkdtempSync(join(tmpdir(), "steppe-sdk-"));
  async function generate(name: PackageName) {
    host.err(`Generating the ${name} SDK\n`);
    writeFileSync(join(work, `${name}.json`), asJson({ ...packageSchema(packages[name]), pluginDownloadURL: server }));
    const flags = ["--language", language, "--out", name];
    await runTool(["pulumi", "package", "gen-sdk", `./${name}.json`, ...flags], work, host);
    return { name, sources: join(work, name, language) };
  }
  try {
    const generating = names.map(generate);
    // No generator may still be writing when the directory is removed.
    await Promise.allSettled(generating);
    return await write({ project, sdks: await Promise.all(generating), work, server }, host);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

/** Projects in the languages that have no package of Steppe's, set up as their users do: with `steppe` on PATH. */
import { cp, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { onTestFinished, type TestContext } from "vitest";
import { parseDocument } from "yaml";
import { buildExecutables } from "../../scripts/build/index.ts";
import { root } from "../../scripts/paths.ts";
import { projectName } from "../../scripts/pulumi/project.ts";
import { programHost } from "../../scripts/sdk/hosts.ts";
import { openStack, type StackOptions } from "./pulumi.ts";

const examples = { yaml: "jobs", go: "pack", java: "pack" };

export type PlainLanguage = keyof typeof examples;

/** A copy of the language's example, for the length of the current test. It has not run `steppe use` yet. */
export async function openExampleIn(
  language: PlainLanguage,
  { skip }: TestContext,
  { hasSteppe = true, ...options }: StackOptions & { hasSteppe?: boolean } = {},
) {
  const host = await programHost(language);
  if (!host) skip("Pulumi's Go host comes only with a release of its CLI, and this CLI was built from source.");
  const path = hasSteppe ? [host, await buildExecutables()] : [host];
  const project = await openStack({ plugins: false, path, ...options });
  onTestFinished(project.stop);
  await cp(join(root, "examples", language, examples[language]), project.directory, { recursive: true });
  const file = join(project.directory, "Pulumi.yaml");
  const settings = parseDocument(await readFile(file, "utf8"));
  settings.set("name", projectName);
  await writeFile(file, String(settings));
  return project;
}

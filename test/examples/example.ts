import { join } from "node:path";
import { onTestFinished, type TestContext } from "vitest";
import { root } from "../../scripts/paths.ts";
import { loadExample } from "../../scripts/pulumi/example.ts";
import { ifFull } from "../support/full.ts";
import { openExampleIn } from "../support/languages.ts";
import { openStack, type StackOptions, type TestStack } from "../support/pulumi.ts";
import { adoptPython, generatedSdks } from "../support/python.ts";

export const languages = ["typescript", ...ifFull("python")] as const;

/** An example's stack, for the length of the current test. */
export async function openExample(language: (typeof languages)[number], name: string, options: StackOptions) {
  const program = language === "typescript" ? await loadExample(name) : undefined;
  const project = await openStack({ ...options, program });
  onTestFinished(project.stop);
  if (!program) {
    const directory = join(root, "examples", "python", name);
    return throughCli(project, await adoptPython(project, [await generatedSdks()], directory));
  }
  return {
    ...throughCli(project),
    preview: async () => (await project.stack.preview()).stdout,
    up: () => project.stack.up(),
    expectNoChanges: () => project.stack.preview({ expectNoChanges: true }),
  };
}

/** The one example of Go or Java, set up as the examples' README says. */
export async function openCompiledExample(language: "go" | "java", context: TestContext, options: StackOptions) {
  const project = await openExampleIn(language, context, options);
  await project.exec("steppe", "use", "--sdk");
  return throughCli(project);
}

const throughCli = (project: TestStack, cli = project.cli) => ({
  ...project,
  preview: () => cli("preview"),
  up: () => cli("up", "--yes", "--skip-preview"),
  expectNoChanges: () => cli("preview", "--expect-no-changes"),
  destroy: () => cli("destroy", "--yes", "--skip-preview"),
});

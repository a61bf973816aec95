import { join } from "node:path";
import { onTestFinished } from "vitest";
import { root } from "../../scripts/paths.ts";
import { loadExample } from "../../scripts/pulumi/example.ts";
import { ifFull } from "../support/full.ts";
import { openStack, type StackOptions } from "../support/pulumi.ts";
import { adoptPython, generatedSdks } from "../support/python.ts";

export const languages = ["typescript", ...ifFull("python")] as const;

/** An example's stack, for the length of the current test. */
export async function openExample(language: (typeof languages)[number], name: string, options: StackOptions) {
  const program = language === "typescript" ? await loadExample(name) : undefined;
  const project = await openStack({ ...options, program });
  onTestFinished(project.stop);
  const cli = program
    ? project.cli
    : await adoptPython(project, [await generatedSdks()], join(root, "examples", "python", name));
  return {
    ...project,
    preview: async () => (program ? (await project.stack.preview()).stdout : cli("preview")),
    up: () => (program ? project.stack.up() : cli("up", "--yes", "--skip-preview")),
    expectNoChanges: () =>
      program ? project.stack.preview({ expectNoChanges: true }) : cli("preview", "--expect-no-changes"),
    destroy: () => cli("destroy", "--yes", "--skip-preview"),
  };
}

import { join } from "node:path";
import { onTestFinished } from "vitest";
import { root } from "../../scripts/paths.ts";
import { loadExample } from "../../scripts/pulumi/example.ts";
import { openStack, type StackOptions } from "../support/pulumi.ts";
import { generatedSdks, runPython } from "../support/python.ts";

export const languages = ["typescript", "python"] as const;

/** An example's stack, for the length of the current test. */
export async function openExample(language: (typeof languages)[number], name: string, options: StackOptions) {
  const program = language === "typescript" ? await loadExample(name) : undefined;
  const project = await openStack({ ...options, program });
  onTestFinished(project.stop);
  const python = async (operation: "up" | "empty-preview") =>
    runPython(project, [await generatedSdks()], join(root, "examples", "python", name), operation);
  return {
    ...project,
    up: () => (program ? project.stack.up() : python("up")),
    expectNoChanges: () => (program ? project.stack.preview({ expectNoChanges: true }) : python("empty-preview")),
    destroy: () => project.cli("destroy", "--yes", "--skip-preview"),
  };
}

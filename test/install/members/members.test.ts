/** Every resource and function, through the generated SDKs and the real CLI. A new one that fails needs a row in needs.ts. */

import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, type TestContext, test } from "vitest";
import { dist, npmBin, root } from "../../../scripts/paths.ts";
import { loadProgram } from "../../../scripts/pulumi/example.ts";
import type { Project } from "../../../scripts/pulumi/project.ts";
import { run } from "../../../scripts/run.ts";
import { buildSdks } from "../../../scripts/sdk/index.ts";
import { ifFull } from "../../support/full.ts";
import { openExampleIn, type PlainLanguage } from "../../support/languages.ts";
import { openStack } from "../../support/pulumi.ts";
import { adoptPython, generatedSdks } from "../../support/python.ts";
import { go } from "./go.ts";
import { java } from "./java.ts";
import { useServers } from "./needs.ts";
import { inPython, inTypeScript, type Language, members, programOf } from "./program.ts";
import { yaml } from "./yaml.ts";

const [prepare, pythonSdks] = await Promise.all([useServers(), generatedSdks(), buildSdks("nodejs")]);
// Inside the checkout, so that its dependencies are found.
await mkdir(dist, { recursive: true });
const scratch = await mkdtemp(join(dist, "members-"));
afterAll(() => rm(scratch, { recursive: true }));

/** The published SDK promises these, so Steppe's must, but a community server has none of them. */
const ENTERPRISE_OUTPUTS = ["nodePool", "vault", "consul"].map((name) => `nomad.Namespace.${name}Config`);

type Write = (language: Language) => string;

const throughCli = (project: Project, pulumi = project.cli) => ({
  project,
  up: () => pulumi("up", "--yes", "--skip-preview", "--continue-on-error"),
  preview: () => pulumi("preview", "--expect-no-changes"),
});

async function openPython(write: Write, name: string) {
  await writeFile(join(scratch, `${name}.py`), write(inPython));
  const project = await openStack();
  onTestFinished(project.stop);
  return throughCli(project, await adoptPython(project, [pythonSdks], join(scratch, `${name}.py`)));
}

/** Puts the program in place of the example's. */
const openWithSteppeUse =
  (language: PlainLanguage, file: string, spelling: (directory: string) => Language) =>
  async (write: Write, _: string, context: TestContext) => {
    const project = await openExampleIn(language, context);
    await project.exec("steppe", "use", "--sdk", "nomad", "consul");
    await writeFile(join(project.directory, file), write(spelling(project.directory)));
    // A YAML program has replaced the project file.
    await project.exec("steppe", "use");
    return throughCli(project);
  };

async function openTypeScript(write: Write, name: string) {
  await writeFile(join(scratch, `${name}.ts`), write(inTypeScript));
  const settings = {
    extends: join(root, "examples", "tsconfig.json"),
    compilerOptions: { module: "preserve" },
    include: [`${name}.ts`],
  };
  await writeFile(join(scratch, "tsconfig.json"), JSON.stringify(settings));
  await run(npmBin("tsc"), ["-p", scratch]);
  const project = await openStack({ program: await loadProgram(join(scratch, `${name}.ts`), name) });
  onTestFinished(project.stop);
  return {
    project,
    up: () => project.stack.up({ continueOnError: true }),
    preview: () => project.stack.preview({ expectNoChanges: true }),
  };
}

const openers = {
  python: openPython,
  typescript: openTypeScript,
  yaml: openWithSteppeUse("yaml", "Pulumi.yaml", () => yaml),
  go: openWithSteppeUse("go", "main.go", go),
  java: openWithSteppeUse("java", "src/main/java/example/App.java", () => java),
};

test.for([
  ["python", "required"],
  ["typescript", "example"],
  ["yaml", "example"],
  ...ifFull(["python", "example"], ["typescript", "required"], ["yaml", "required"]),
  ...ifFull(["go", "example"], ["go", "required"], ["java", "example"], ["java", "required"]),
] as const)(
  "in %s, every member works with its %s inputs",
  { timeout: 900_000 },
  async ([language, variant], context) => {
    const name = `${language}-${variant}`;
    const needs = await prepare(name);
    const write: Write = (spelling) => programOf(spelling, variant, needs);
    const { project, up, preview } = await openers[language](write, name, context);
    // The next run uses the same servers.
    onTestFinished(async () => void (await project.cli("destroy", "--yes", "--skip-preview")));

    await up();
    const present = JSON.parse(await project.cli("stack", "output", "--json", "--show-secrets"));
    const missing = members.flatMap(({ key, promised }) =>
      promised
        .filter((_, index) => [undefined, null, false, "null"].includes(present[key][index]))
        .map((output) => `${key}.${output}`),
    );
    // Go gives a zero value for an output that is missing.
    expect(missing).toEqual(language === "go" ? [] : ENTERPRISE_OUTPUTS);
    await preview();
  },
);

import { globSync, readFileSync } from "node:fs";
import { createRequire, stripTypeScriptTypes } from "node:module";
import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { Stack } from "@pulumi/pulumi/automation/index.js";
import { expect, test } from "vitest";
import { root } from "../../scripts/paths.ts";
import { projectName } from "../../scripts/pulumi/project.ts";
import { providerConfig } from "../../scripts/pulumi/stack.ts";
import { buildSdks, sdkDirectory } from "../../scripts/sdk/index.ts";
import { byHand, type Stored } from "../nomad/jobs/jobs.ts";
import { useNomad } from "../support/agents.ts";
import { fetchStored } from "../support/lifecycle.ts";
import { inline, openStack, type TestStack } from "../support/pulumi.ts";
import { codeIn } from "./pages.ts";

const nomad = await useNomad();

const blocksOf = (recipe: string, language: string) =>
  codeIn(language).flatMap(({ name, code }) => (name.startsWith(`docs-recipes-${recipe}.md`) ? code : []));

/** One of a recipe's TypeScript blocks, as a program on the generated SDK. */
async function programOf(recipe: string, index = 0, ending = "") {
  await buildSdks("nodejs");
  const sdk = createRequire(import.meta.url)(sdkDirectory("nodejs", "nomad"));
  const run = new Function("pulumi", "nomad", stripTypeScriptTypes(blocksOf(recipe, "ts")[index]) + ending);
  return () => run(pulumi, sdk);
}

/** Runs a recipe's commands. An inline program runs only through the Automation API, so `up` goes that way. */
async function follow(commands: string, { stack, cli }: TestStack) {
  for (const command of commands.replaceAll("\\\n", "").replaceAll("::shop::", `::${projectName}::`).trim().split("\n"))
    await (command === "pulumi up" ? stack.up() : cli(...command.replaceAll("'", "").split(/ +/).slice(1)));
}

test.each([
  ["rolling-nodes", "nodes"],
  ["canary", "canary"],
])("the code of the recipe %s is that of its example", (recipe, example) => {
  const linesOf = (text: string) => text.split("\n").map((line) => line.trim());
  const source = linesOf(readFileSync(join(root, "examples", "typescript", example, "program.ts"), "utf8"));
  const quoted = linesOf(blocksOf(recipe, "ts").join("")).filter((line) => line && !line.startsWith("declare "));
  expect(quoted.length).toBeGreaterThan(1);
  expect(source).toEqual(expect.arrayContaining(quoted));
});

test("a changed variable rolls its job out", { timeout: 400_000 }, async (context) => {
  const config = { password: { value: 'first "one" #1', secret: true } };
  const project = await openStack({ nomad, config, program: await programOf("restart-on-change") });
  context.onTestFinished(project.stop);
  async function running() {
    const allocations: Stored[] = await byHand(nomad).get("worker", "/allocations");
    const { ID, JobVersion, TaskStates } = allocations.find(({ DesiredStatus }) => DesiredStatus === "run");
    // Nomad serves no file from the secrets directory.
    const [file] = globSync(join(nomad.directory, "**", ID, "worker", "secrets", "in-use"));
    return { JobVersion, restarts: TaskStates.worker.Restarts, password: readFileSync(file, "utf8").trim() };
  }

  await project.stack.up();
  expect(await running()).toEqual({ JobVersion: 0, restarts: 0, password: config.password.value });
  await follow(blocksOf("restart-on-change", "sh")[0], project);
  expect(await running()).toEqual({ JobVersion: 1, restarts: 0, password: "second" });
});

test("what CI writes over a seed is no drift, and becomes its output", { timeout: 400_000 }, async (context) => {
  const program = await programOf("restart-on-change", 1, "return { version: version.value };");
  const { stack, cli, stop } = await openStack({ nomad, program });
  context.onTestFinished(stop);
  await stack.up();
  await nomad.api("PUT", "/v1/var/releases/web", { Items: { version: "1.4.2" } });
  await cli("refresh", "--yes", "--skip-preview", "--expect-no-changes");
  const { outputs } = await stack.up();
  expect(outputs.version).toEqual({ value: "1.4.2", secret: true });
  expect(await nomad.api("GET", "/v1/var/releases/web")).toMatchObject({ Items: { version: "1.4.2" } });
});

test("moved resources are the new stack's alone, and nothing restarts", { timeout: 400_000 }, async (context) => {
  const program = await programOf("moving-between-stacks");
  const project = await openStack({ nomad, program });
  context.onTestFinished(project.stop);
  const stored = () => Promise.all(["/v1/job/cache", "/v1/var/nomad/jobs/cache"].map((url) => fetchStored(nomad, url)));
  await project.stack.up();
  const [{ JobModifyIndex }, variable] = await stored();
  const platform = await Stack.create("platform", project.stack.workspace);
  await platform.setAllConfig(providerConfig({ nomad }));

  await follow(blocksOf("moving-between-stacks", "sh")[0], project);
  await platform.preview({ program: inline(program), refresh: true, expectNoChanges: true });
  await project.stack.destroy();
  expect(await stored()).toMatchObject([{ JobModifyIndex, Stop: false }, variable]);
  await platform.destroy();
  expect(await stored()).toMatchObject([{ Stop: true }, undefined]);
});

import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Stack } from "@pulumi/pulumi/automation/index.js";
import { expect, test } from "vitest";
import { projectName } from "../../scripts/pulumi/project.ts";
import { providerConfig } from "../../scripts/pulumi/stack.ts";
import { byHand, type Stored } from "../nomad/jobs/jobs.ts";
import { useNomad } from "../support/agents.ts";
import { fetchStored } from "../support/lifecycle.ts";
import { inline, openStack, type TestStack } from "../support/pulumi.ts";
import { blocksOf, programOf } from "./pages.ts";

const nomad = await useNomad();

/** Runs a recipe's commands. An inline program runs only through the Automation API, so `up` goes that way. */
async function follow(commands: string, { stack, cli }: TestStack) {
  for (const command of commands.replaceAll("\\\n", "").replaceAll("::shop::", `::${projectName}::`).trim().split("\n"))
    await (command === "pulumi up" ? stack.up() : cli(...command.replaceAll("'", "").split(/ +/).slice(1)));
}

test("a changed variable rolls its job out", { timeout: 400_000 }, async (context) => {
  const config = { password: { value: 'first "one" #1', secret: true } };
  const project = await openStack({
    nomad,
    config,
    program: await programOf(blocksOf("recipes/restart-on-change", "ts")[0]),
  });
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
  await follow(blocksOf("recipes/restart-on-change", "sh")[0], project);
  expect(await running()).toEqual({ JobVersion: 1, restarts: 0, password: "second" });
});

test("what CI writes over a seed is no drift, and becomes its output", { timeout: 400_000 }, async (context) => {
  const program = await programOf(blocksOf("recipes/restart-on-change", "ts")[1], "return { version: version.value };");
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
  const program = await programOf(blocksOf("recipes/moving-between-stacks", "ts")[0]);
  const project = await openStack({ nomad, program });
  context.onTestFinished(project.stop);
  const stored = () => Promise.all(["/v1/job/cache", "/v1/var/nomad/jobs/cache"].map((url) => fetchStored(nomad, url)));
  await project.stack.up();
  const [{ JobModifyIndex }, variable] = await stored();
  const platform = await Stack.create("platform", project.stack.workspace);
  await platform.setAllConfig(providerConfig({ nomad }));

  await follow(blocksOf("recipes/moving-between-stacks", "sh")[0], project);
  await platform.preview({ program: inline(program), refresh: true, expectNoChanges: true });
  await project.stack.destroy();
  expect(await stored()).toMatchObject([{ JobModifyIndex, Stop: false }, variable]);
  await platform.destroy();
  expect(await stored()).toMatchObject([{ Stop: true }, undefined]);
});

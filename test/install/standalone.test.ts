import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { schemaFile } from "../../scripts/build/index.ts";
import { buildStandalone } from "../../scripts/build/standalone.ts";
import { root } from "../../scripts/paths.ts";
import { run } from "../../scripts/run.ts";
import { useConsul, useNomad } from "../support/agents.ts";
import { useStack } from "../support/pulumi.ts";
import { adoptPython, generatedSdks } from "../support/python.ts";

const [nomad, consul] = await Promise.all([useNomad({ client: false }), useConsul()]);
const project = await useStack({ nomad, consul, plugins: false });
const versionIn = async (manifest: string): Promise<string> => JSON.parse(await readFile(manifest, "utf8")).version;

test("the steppe command runs with nothing on PATH", async () => {
  const printed = await run(join(await buildStandalone(), "steppe"), ["--version"], { env: { PATH: "" } });
  expect(printed).toContain(await versionIn(join(root, "package.json")));
});

test("a Python program on the generated SDKs runs on plugins from Pulumi's cache", { timeout: 400_000 }, async () => {
  const [standalone, sdks] = await Promise.all([buildStandalone(), generatedSdks()]);
  for (const name of ["nomad", "consul"] as const) {
    const file = join(standalone, `pulumi-resource-${name}`);
    await project.cli("plugin", "install", "resource", name, await versionIn(schemaFile(name)), "--file", file);
  }
  // Bun reads both from the working directory unless it is built not to.
  await writeFile(join(project.directory, ".env"), "NOMAD_REGION=nowhere\n");
  await writeFile(join(project.directory, "bunfig.toml"), 'preload = ["./missing.ts"]\n');

  const pulumi = await adoptPython(project, [sdks], join(import.meta.dirname, "programs", "generated.py"));
  await pulumi("up", "--yes", "--skip-preview");
  expect(await project.stack.outputs()).toMatchObject({
    drivers: { value: [["docker"], ["exec"]] },
    items: { value: { password: "hunter2" }, secret: true },
    rules: { value: 'operator = "read"' },
  });
  expect(await nomad.api("GET", "/v1/namespace/from-dict")).toMatchObject({
    Capabilities: { EnabledTaskDrivers: ["exec"] },
  });
});

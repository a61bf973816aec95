import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "vitest";
import { nomad } from "../../src/nomad/index.ts";
import { useNomad } from "../support/agents.ts";
import { Provider, settingsFor } from "../support/driver.ts";
import { runLifecycle } from "../support/lifecycle.ts";
import { asIfIn, codeIn } from "./pages.ts";

const agent = await useNomad({ client: false });

test("the resource of the worked example passes its own scenario", async ({ onTestFinished }) => {
  const scratch = await mkdtemp(join(tmpdir(), "steppe-docs-"));
  onTestFinished(() => rm(scratch, { recursive: true }));
  const load = async (directory: string, { name, code }: { name: string; code: string }) => {
    await writeFile(join(scratch, `${name}.ts`), asIfIn(directory, code));
    return import(join(scratch, `${name}.ts`));
  };
  const [resource, table] = codeIn("ts").filter(({ name }) => name.includes("adding-a-resource"));
  const { nodePool } = await load("src/nomad/nodes", resource);
  const { default: scenario } = await load("test/nomad/nodes/scenarios", table);

  await using provider = await Provider.start({ ...nomad, resources: [nodePool] }, settingsFor("nomad", agent));
  await runLifecycle(provider, scenario(agent, "worked"));
});

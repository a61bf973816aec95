import { test } from "vitest";
import { useNomad } from "../support/agents.ts";
import { useProvider } from "../support/driver.ts";
import { runLifecycle, scenariosIn } from "../support/lifecycle.ts";

const agent = await useNomad();
const provider = await useProvider("nomad", agent);

test.each(scenariosIn(import.meta.glob("./*/scenarios/*.ts")))("the lifecycle of $name", async ({ name, load }) => {
  const scenario = await load();
  await runLifecycle(provider, await scenario(agent, name));
});

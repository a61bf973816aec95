import { test } from "vitest";
import { oldVersions, useConsul } from "../support/agents.ts";
import { useProvider } from "../support/driver.ts";
import { runLifecycle, scenariosIn } from "../support/lifecycle.ts";

const agent = await useConsul({ version: oldVersions.consul });
const provider = await useProvider("consul", agent);

/** The fields that this version lacks. */
const TOO_NEW = /^(nodeIdentities|targets)$/i;

/** It also keeps a list of datacenters as it was given, which later versions sort. */
const forOld = (key: string, value: unknown) =>
  TOO_NEW.test(key) ? undefined : /^datacenters$/i.test(key) ? value.toSorted() : value;

// Keys, nodes, services and config entries meet this version beside their other tests.
const scenarios = scenariosIn(
  import.meta.glob(
    "./*/scenarios/{acl-policy,acl-role*,acl-token*,agent-service,autopilot-config,catalog-entry,intention,prepared-query}.ts",
  ),
);

test.each(scenarios)(`the lifecycle of $name on Consul ${oldVersions.consul}`, async ({ name, load }) => {
  const scenario = await (await load())(agent, name);
  await runLifecycle(provider, { ...scenario, rows: JSON.parse(JSON.stringify(scenario.rows, forOld)) });
});

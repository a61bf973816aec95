import { expect, test } from "vitest";
import { oldVersions, useNomad } from "../support/agents.ts";
import { useProvider } from "../support/driver.ts";
import { runLifecycle, scenariosIn } from "../support/lifecycle.ts";
import { writer } from "./support/fixtures.ts";

const agent = await useNomad({ version: oldVersions.nomad, client: false });
const provider = await useProvider("nomad", agent);

/** The rows that set a field which this version lacks. */
const TOO_NEW = /nodeIdentityTtl|NetworkModes|oidcEnablePkce|oidcClientAssertion/;

const scenarios = scenariosIn(
  import.meta.glob("./scenarios/{acl-*,namespace,node-pool,scheduler-config,variable*}.ts"),
);

test.each(scenarios)(`the lifecycle of $name on Nomad ${oldVersions.nomad}`, async ({ name, load }) => {
  const scenario = await (await load())(agent, name);
  await runLifecycle(provider, {
    ...scenario,
    rows: scenario.rows.filter((row) => !TOO_NEW.test(JSON.stringify(row.inputs))),
  });
});

test("dynamic host volumes name the version that they need, and list nothing", async () => {
  const inputs = { pluginId: "mkdir", capabilities: [writer] };
  await expect(provider.create("DynamicHostVolume", inputs)).rejects.toThrow("needs Nomad 1.10");
  expect(await provider.list("DynamicHostVolume")).toEqual([]);
});

import { expect, test } from "vitest";
import { oldVersions, useNomad } from "../support/agents.ts";
import { Provider, settingsFor, useProvider } from "../support/driver.ts";
import { failureOf } from "../support/eventually.ts";
import { runLifecycle, scenariosIn } from "../support/lifecycle.ts";
import { writer } from "./support/fixtures.ts";

const agent = await useNomad({ version: oldVersions.nomad, client: false });
const provider = await useProvider("nomad", agent);

/** The rows that set a field which this version lacks. */
const TOO_NEW = /nodeIdentityTtl|NetworkModes|oidcEnablePkce|oidcClientAssertion/;

const scenarios = scenariosIn(
  import.meta.glob("./*/scenarios/{acl-*,namespace,node-pool,scheduler-config,variable*}.ts"),
);

test.each(scenarios)(`the lifecycle of $name on Nomad ${oldVersions.nomad}`, async ({ name, load }) => {
  const scenario = await (await load())(agent, name);
  await runLifecycle(provider, {
    ...scenario,
    rows: scenario.rows.filter((row) => !TOO_NEW.test(JSON.stringify(row.inputs))),
  });
});

const config = { jwksUrl: `${agent.address}/.well-known/jwks.json`, oidcEnablePkce: true };

test.each([
  ["NodePool", { nodeIdentityTtl: "1h" }, "nodeIdentityTtl", "1.11"],
  ["Namespace", { capabilities: { disabledNetworkModes: ["host"] } }, "capabilities.disabledNetworkModes[0]", "1.9"],
  [
    "AclAuthMethod",
    { type: "JWT", tokenLocality: "local", maxTokenTtl: "1h", config },
    "config.oidcEnablePkce",
    "1.10",
  ],
])("a %s fails for a field that this version drops, until it is left out", async (type, inputs, path, release) => {
  const resource = provider.resource(type);
  const refusal = `did not store ${path}. It needs Nomad ${release} or newer`;
  expect(await failureOf(resource.up(inputs))).toContain(refusal);
  const { id } = resource;
  expect(await failureOf(resource.up(inputs))).toContain(refusal);

  const fixed = JSON.parse(JSON.stringify(inputs, (key, value) => (TOO_NEW.test(key) ? undefined : value)));
  await resource.up(fixed);
  expect([resource.id, (await resource.preview(fixed)).op]).toEqual([id, "same"]);
});

test("dynamic host volumes name the version that they need, and list nothing", async () => {
  const inputs = { pluginId: "mkdir", capabilities: [writer] };
  await expect(provider.create("DynamicHostVolume", inputs)).rejects.toThrow("needs Nomad 1.10");
  expect(await provider.list("DynamicHostVolume")).toEqual([]);
});

test("an introduction token names the version that it needs", async () => {
  await expect(provider.create("NodeIntroductionToken", {})).rejects.toThrow("needs Nomad 1.11 or newer");
});

test("a dispatch fails since this version ignores its priority", async () => {
  const tasks = [{ name: "run", rawExec: { command: "/bin/true" } }];
  await provider.create("Job", {
    spec: { id: "report", type: "batch", parameterized: {}, groups: [{ name: "all", tasks }] },
  });
  const run = provider.resource("JobDispatch");
  for (const _ of ["create", "retry"]) {
    const error = await failureOf(run.up({ jobId: "report", priority: 80 }));
    expect(error).toContain("did not store priority, so the run has 50. It needs Nomad 1.10.2");
  }
  await run.up({ jobId: "report" });
  expect(await agent.api("GET", "/v1/jobs?prefix=report/")).toHaveLength(1);
});

test("a token that is not a UUID is named as the cause", async () => {
  await using mistyped = await Provider.start("nomad", settingsFor("nomad", agent, agent.token.slice(1)));
  await expect(mistyped.invoke("getAclToken", { accessorId: "self" })).rejects.toThrow("secretId or NOMAD_TOKEN");
});

import { expect, test } from "vitest";
import { apiJob, useIdleNomad } from "../nomad/jobs/jobs.ts";
import { useConsul } from "../support/agents.ts";
import { Provider, settingsFor } from "../support/driver.ts";
import { eventually } from "../support/eventually.ts";
import { startProxy } from "../support/proxy.ts";

const [nomad, consul] = await Promise.all([useIdleNomad(), useConsul()]);

/** Half of what Nomad allows one address by default, and a quarter of what Consul does. */
const MOST_CONNECTIONS = 50;

const times = <T>(count: number, make: (name: string) => T) => Array.from({ length: count }, (_, n) => make(`n${n}`));

test("500 operations finish while 150 jobs are waited for, and every wait hears its verdict", async () => {
  await using proxy = await startProxy(nomad);
  await using provider = await Provider.start("nomad", settingsFor("nomad", proxy));
  const deployments = () => nomad.api<{ ID: string }[]>("GET", "/v1/deployments");

  // The cluster has no node, so these wait until their deployments are failed by hand.
  const verdicts: string[] = [];
  const waits = times(150, (name) =>
    provider
      .create("Job", { jobspec: JSON.stringify(apiJob(name)), json: true, waitFor: "healthy" })
      .catch(({ message }) => verdicts.push(message)),
  );
  await eventually(async () => expect(await deployments()).toHaveLength(150), { timeout: 150_000, interval: 500 });

  await Promise.all(times(500, (path) => provider.create("Variable", { path, items: { a: "1" } })));
  expect([verdicts, (await nomad.api("GET", "/v1/vars")).length]).toEqual([[], 500]);

  for (const { ID } of await deployments()) await nomad.api("POST", `/v1/deployment/fail/${ID}`, { DeploymentID: ID });
  await Promise.all(waits);
  expect(verdicts.filter((message) => /marked as failed/i.test(message))).toHaveLength(150);
  expect(proxy.mostConnections).toBeLessThanOrEqual(MOST_CONNECTIONS);
}, 400_000);

test("500 operations at once on Consul share a few connections", async () => {
  await using proxy = await startProxy(consul);
  await using provider = await Provider.start("consul", settingsFor("consul", proxy));
  const policies = await Promise.all(times(500, (name) => provider.create("AclPolicy", { name, rules: "" })));
  expect(new Set(policies.map(({ id }) => id)).size).toBe(500);
  expect(proxy.mostConnections).toBeLessThanOrEqual(MOST_CONNECTIONS);
});

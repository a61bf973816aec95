/** A server that restarts with a long log leads for a while before it has read all of that log again. */
import { afterAll, expect, test } from "vitest";
import { startConsul, stopAfterAll } from "../support/agents.ts";
import { useProvider } from "../support/driver.ts";
import { eventually } from "../support/eventually.ts";
import { startProxy } from "../support/proxy.ts";

const config = { server: true, bootstrap: true, performance: { raft_multiplier: 1 } };
let consul = await startConsul({ clustered: true, config });
afterAll(() => consul.stop());
await eventually(() => expect(consul.log()).toContain("initialized primary datacenter CA"));
const proxy = await stopAfterAll(startProxy(consul));
const provider = await useProvider("consul", proxy);

async function lengthenLog() {
  const keys = Array.from({ length: 128 }, (_, index) => `${index}/`.repeat(100));
  for (let Flags = 0; Flags < 800; Flags++) {
    await consul.api(
      "PUT",
      "/v1/txn",
      keys.map((Key) => ({ KV: { Verb: "set", Key, Flags } })),
    );
  }
}

async function restartUntilLeading() {
  consul = await consul.restart();
  await eventually(() => expect(consul.log()).toContain("entering leader state"));
}

const authority = (LeafCertTTL: string) => ({
  connectProvider: "consul",
  config: { LeafCertTTL, IntermediateCertTTL: "8760h" },
});

const resolver = (connectTimeout: string) => ({ name: "web", connectTimeout });

test("its old answers cause no drift, no skipped update and no skipped delete", async () => {
  const ca = await provider.create("CertificateAuthority", authority("24h"));
  const entry = await provider.create("ConfigEntryServiceResolver", resolver("5s"));
  await lengthenLog();
  await entry.up(resolver("9s"));
  await ca.up(authority("48h"));
  const autopilot = await provider.create("AutopilotConfig", { maxTrailingLogs: 500 });
  const policy = await provider.create("AclPolicy", { rules: 'operator = "read"' });

  // The update has read the entry when the server goes down, and its write is among the first after the restart.
  const restarted = Promise.withResolvers<void>();
  proxy.fault = async ({ method, url }) => {
    if (method !== "PUT" || !url.startsWith("/v1/config")) return;
    proxy.fault = undefined;
    await restartUntilLeading().then(restarted.resolve, restarted.reject);
  };
  const updating = entry.up(resolver("5s"));
  await restarted.promise;
  const [drift] = await Promise.all([
    autopilot.refresh(),
    ca.up(authority("24h")),
    policy.delete(policy.saved),
    updating,
  ]);

  expect.soft(await entry.refresh()).toEqual([]);
  expect.soft(drift).toEqual([]);
  expect.soft(await policy.refresh()).toBe("gone");
  expect(await consul.api("GET", "/v1/connect/ca/configuration")).toMatchObject({ Config: { LeafCertTTL: "24h" } });
});

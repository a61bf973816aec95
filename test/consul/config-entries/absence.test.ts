import { expect, test, vi } from "vitest";
import { useConsul } from "../../support/agents.ts";
import { Provider, settingsFor, useProvider } from "../../support/driver.ts";
import { startProxy } from "../../support/proxy.ts";
import { entryInputs, storedEntry } from "./support.ts";

const primary = await useConsul();
// With no replication token it never copies an entry, which is the longest possible lag.
const secondary = await useConsul({
  datacenter: "dc2",
  config: {
    primary_datacenter: "dc1",
    retry_join_wan: [`127.0.0.1:${primary.ports.serfWan}`],
    acl: { tokens: { agent: primary.token } },
  },
});
const provider = await useProvider("consul", primary);

const settings = settingsFor("consul", secondary, primary.token);
const ask = (path: string) => secondary.fetch("GET", path, undefined, primary.token);
await vi.waitUntil(async () => (await ask("/v1/config/service-defaults?dc=dc1")).ok, { timeout: 90_000 });

const resources = (name: string) =>
  Object.entries({
    ConfigEntry: entryInputs("service-defaults", name, { Protocol: "http" }),
    ConfigEntryServiceResolver: { name, connectTimeout: "5s" },
    ServiceIntention: { sourceName: "kiosk", destinationName: name, action: "allow" },
    Intention: { sourceName: "kiosk", destinationName: `${name}-legacy`, action: "allow" },
  });

test.each(resources("lagging"))("a %s that a secondary datacenter lacks is not gone", async (type, inputs) => {
  await using remote = await Provider.start("consul", settings);

  const resource = await remote.create(type, inputs);
  expect(await (await ask("/v1/config/")).json()).toEqual([]);
  expect(await resource.refresh()).toEqual([]);

  const saved = resource.saved;
  await resource.destroy();
  resource.saved = saved;
  expect(await resource.refresh()).toBe("gone");
});

test.each(resources("hidden"))("a %s that the token cannot see is not gone", async (type, inputs) => {
  const resource = await provider.create(type, inputs);
  const weak = await primary.api<{ SecretID: string }>("PUT", "/v1/acl/token", {});
  for (const token of [weak.SecretID, "", "11111111-2222-3333-4444-555555555555"]) {
    await using blind = await Provider.start("consul", settingsFor("consul", primary, token));
    resource.provider = blind;
    await expect(resource.refresh()).rejects.toThrow(/403.*token/s);
    await expect(resource.destroy()).rejects.toThrow(/403.*token/s);
  }
  resource.provider = provider;
  expect(await resource.refresh()).toEqual([]);
});

test("while the primary cannot be reached, a copy will do but a missing one proves nothing", async () => {
  await using proxy = await startProxy(secondary);
  await using remote = await Provider.start("consul", settingsFor("consul", proxy, primary.token));
  const entry = await remote.create("ConfigEntryServiceResolver", { name: "cut-off" });
  const unreachable = { status: 500, body: "No path to datacenter" };
  proxy.breakNext(/config.*cut-off/, unreachable);
  await expect(entry.refresh()).rejects.toThrow("No path to datacenter");

  const copy = JSON.stringify(await storedEntry(primary, "service-resolver", "cut-off"));
  proxy.breakNext(/config.*cut-off/, unreachable, { status: 200, body: copy });
  expect(await entry.refresh()).toEqual([]);
});

test("an agent that forwards the request lists entries of every kind too", async () => {
  await provider.create("ConfigEntryMesh", {});
  await provider.create("ConfigEntryTerminatingGateway", { name: "listed" });
  await using remote = await Provider.start("consul", { ...settings, datacenter: "dc1" });
  const listed = await remote.list("ConfigEntry");
  expect(listed.map(({ id }) => id)).toEqual(expect.arrayContaining(["mesh/mesh", "terminating-gateway/listed"]));
  expect(listed).toEqual(await provider.list("ConfigEntry"));
});

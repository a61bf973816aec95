import { setTimeout as sleep } from "node:timers/promises";
import { test } from "vitest";
import { useConsul } from "../../support/agents.ts";
import { type Managed, useProvider } from "../../support/driver.ts";
import { failureOf } from "../../support/eventually.ts";
import { entryInputs, permissions, putEntry, storedEntry } from "./support.ts";

const agent = await useConsul();
const provider = await useProvider("consul", agent);

const http = (name: string) => ({ name, protocol: "http", exposes: [{}] });

/** Entries that depend on each other, each before those that it needs. */
function stack(till: string) {
  const next = `${till}-next`;
  const entries = [
    [
      "ConfigEntryServiceRouter",
      {
        name: till,
        routes: [{ match: { http: { pathPrefix: "/v2" } }, destination: { service: next, serviceSubset: "blue" } }],
      },
    ],
    [
      "ConfigEntryIngressGateway",
      { name: `${till}-edge`, listeners: [{ port: 80, protocol: "http", services: [{ name: next }] }] },
    ],
    ["ServiceIntention", { sourceName: "kiosk", destinationName: next, permissions: permissions.inputs }],
    ["ConfigEntry", entryInputs("service-resolver", next, { Subsets: { blue: {} } })],
    ["ConfigEntryServiceDefaults", http(till)],
    ["ConfigEntryServiceDefaults", http(next)],
  ] as const;
  return entries.map(([type, inputs]) => ({ resource: provider.resource(type), inputs }));
}

/** Starts the steps one shortly after the other, and lets them overlap. */
const staggered = <T>(items: T[], step: (item: T) => Promise<unknown>) =>
  Promise.all(items.map((item, index) => sleep(index * 40).then(() => step(item))));

test.concurrent("entries that depend on each other go up and down in the worst order", async ({ expect }) => {
  const stacks = Array.from({ length: 10 }, (_, index) => stack(`till${index}`));
  const names = () => provider.list("ConfigEntry", { prefix: "till" });
  await Promise.all(stacks.map((entries) => staggered(entries, ({ resource, inputs }) => resource.up(inputs))));
  expect(await names()).toHaveLength(60);
  await Promise.all(stacks.map((entries) => staggered(entries.toReversed(), ({ resource }) => resource.destroy())));
  expect(await names()).toEqual([]);
});

test.concurrent("a conflict that lasts fails with Consul's words and suggests dependsOn", async ({ expect }) => {
  const create = (name: string): Promise<Managed> => provider.create("ConfigEntryServiceDefaults", http(name));
  const [, next] = await Promise.all([create("mill"), create("mill-next")]);
  await putEntry(agent, "service-router", "mill", { Routes: [{ Destination: { Service: "mill-next" } }] });
  await Promise.all([
    expect(next.destroy()).rejects.toThrow(/uses inconsistent protocols.*dependsOn/s),
    expect(provider.create("ConfigEntryServiceRouter", { name: "kiln", routes: [{}] })).rejects.toThrow(
      /does not permit advanced routing.*dependsOn/s,
    ),
  ]);
  expect(await storedEntry(agent, "service-defaults", "mill-next")).toMatchObject({ Protocol: "http" });
});

test.concurrent("a gateway entry that needs a service's defaults is named, with its removal", async ({ expect }) => {
  const defaults = await provider.create("ConfigEntryServiceDefaults", http("shop"));
  const listening = (Name: string, Protocol: string) => ({ Listeners: [{ Port: 80, Protocol, Services: [{ Name }] }] });
  await putEntry(agent, "ingress-gateway", "left-by-nomad", listening("shop", "http"));
  await putEntry(agent, "ingress-gateway", "other", listening("db", "tcp"));
  const failures = await Promise.all(
    [defaults.destroy(), defaults.up({ ...http("shop"), protocol: "tcp" })].map(failureOf),
  );
  for (const failure of failures) {
    expect(failure).toContain("`consul config delete -kind ingress-gateway -name left-by-nomad`");
    expect(failure).not.toMatch(/dependsOn|"other"/);
  }
});

test.concurrent("an invalid entry fails without waiting", async ({ expect }) => {
  const entry = provider.resource("ConfigEntryServiceSplitter");
  await expect(entry.up({ name: "loom", splits: [{ service: "a", weight: 50 }] })).rejects.toThrow("must be 100");
  expect(entry.logged("status")).toBe("");
});

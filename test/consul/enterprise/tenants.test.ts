import { expect, test } from "vitest";
import { stopAfterAll, useConsul } from "../../support/agents.ts";
import { Provider, settingsFor, useProvider } from "../../support/driver.ts";
import { scenariosIn } from "../../support/lifecycle.ts";
import { startProxy } from "../../support/proxy.ts";
import { startFront } from "../stand-in.ts";
import { namespacedIntentions, OF_THE_TOKEN, recordingScopes } from "./tenants.ts";

const agent = await useConsul();
const scopes = new Set<string>();
const provider = await useProvider("consul", await stopAfterAll(startFront(agent, recordingScopes(scopes))));

const cases = scenariosIn(import.meta.glob("../*/scenarios/{key-prefix,keys,node,service}.ts")).flatMap((scenario) => [
  { ...scenario, partition: "north", namespace: "team" },
  { ...scenario, partition: "default", namespace: "default" },
]);

test.each(cases)("every call for $name goes to $partition/$namespace", async ({ name, load, partition, namespace }) => {
  const { type, rows } = await (await load())(agent, `${name}-${partition}`);
  const scope = type === "Node" ? { partition } : { partition, namespace };
  const resource = provider.resource(type);
  scopes.clear();
  for (const { inputs } of rows) {
    await resource.up({ ...inputs, ...scope });
    expect(await resource.refresh()).toEqual([]);
  }
  const { saved } = resource;
  await resource.destroy();
  resource.saved = saved;
  expect(await resource.refresh()).toBe("gone");
  expect([...scopes]).toEqual([`${partition}/${scope.namespace ?? OF_THE_TOKEN}`]);
});

test("a value that is too large for a transaction, and the functions, keep to the scope too", async () => {
  const scope = { partition: "north", namespace: "team" };
  scopes.clear();
  await provider.create("Keys", { keys: [{ path: "big/a", value: "x".repeat(400_000) }], ...scope });
  await provider.invoke("getKeys", { keys: [{ name: "a", path: "big/a" }], ...scope });
  await provider.invoke("getKeyPrefix", { pathPrefix: "big/", ...scope });
  await provider.invoke("getService", { name: "consul", queryOptions: [scope] });
  await provider.invoke("getServices", { queryOptions: [scope] });
  expect([...scopes]).toEqual(["north/team"]);
});

test("intentions between services of the same names in other namespaces stay apart", async () => {
  await using standIn = await startFront(agent, namespacedIntentions);
  await using proxy = await startProxy(standIn);
  await using lossy = await Provider.start("consul", settingsFor("consul", proxy));
  const ends = { sourceName: "web", destinationName: "db", destinationNamespace: "works", action: "allow" };
  const first = await lossy.create("Intention", ends);
  proxy.breakNext(/^POST/, "cut");
  const second = await lossy.create("Intention", { ...ends, sourceNamespace: "team" });
  expect(second.id).not.toBe(first.id);

  const moved = { ...ends, sourceNamespace: "works" };
  expect((await second.up(moved)).op).toBe("update");
  expect((await second.preview({ ...moved, destinationNamespace: "team" })).op).toBe("replace");
  expect((await lossy.import("Intention", second.id)).inputs).toMatchObject(moved);
  await first.destroy();
  expect(await second.refresh()).toEqual([]);
  expect(await standIn.api("GET", "/v1/connect/intentions")).toMatchObject([
    { SourceNS: "works", SourceName: "web", DestinationNS: "works", DestinationName: "db" },
  ]);
});

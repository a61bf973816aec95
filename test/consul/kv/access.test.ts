/** Keys and catalog entries on the newest and the oldest Consul, whose answers to a weak token differ. */
import { describe, expect, test } from "vitest";
import { oldVersions, useConsul } from "../../support/agents.ts";
import { Provider, settingsFor, useProvider } from "../../support/driver.ts";
import { runLifecycle } from "../../support/lifecycle.ts";
import { tokenWith } from "../acl/support.ts";
import node from "../catalog/scenarios/node.ts";
import service from "../catalog/scenarios/service.ts";
import keyPrefix from "./scenarios/key-prefix.ts";
import keys from "./scenarios/keys.ts";
import { manyKeys, valuesUnder } from "./store.ts";
import { tappedProvider } from "./tap.ts";

const [current, old] = await Promise.all([useConsul(), useConsul({ version: oldVersions.consul })]);
const servers = [
  { name: "the current Consul", agent: current, provider: await useProvider("consul", current) },
  { name: "the oldest Consul", agent: old, provider: await useProvider("consul", old) },
];

describe.each(servers)("on $name", ({ agent, provider }) => {
  const providerWith = (token: string) => Provider.start("consul", settingsFor("consul", agent, token));

  test("a token that cannot see a resource never makes it look deleted", async () => {
    const resources = [
      await provider.create("KeyPrefix", { pathPrefix: "hid/", subkeys: { a: "1" } }),
      await provider.create("Keys", { keys: [{ path: "hidden", value: "1" }] }),
      await provider.create("Node", { name: "barge", address: "192.0.2.1" }),
      await provider.create("Service", { name: "ledger", node: "barge" }),
      await provider.create("CatalogEntry", { node: "tug", address: "192.0.2.2" }),
      await provider.create("PreparedQuery", { name: "ledger", service: "ledger" }),
      await provider.create("AgentService", { name: "local" }),
    ];
    const weak = await tokenWith(agent, "elsewhere", 'key_prefix "other/" { policy = "read" }');
    for (const token of [weak.SecretID, "", "8f246b77-f3e1-ff88-5b48-8ec93abf3e05"]) {
      await using blind = await providerWith(token);
      for (const resource of resources) {
        resource.provider = blind;
        await expect(resource.refresh(), resource.urn).rejects.toThrow(/token/);
      }
      await expect(blind.invoke("getKeyPrefix", { pathPrefix: "hid/" })).rejects.toThrow(/token/);
      await expect(blind.invoke("getKeys", { keys: [{ name: "a", path: "hid/a" }] })).rejects.toThrow(/token/);
    }
  });

  test("a token that sees only a part is an error too", async () => {
    await provider.create("Node", { name: "ferry", address: "192.0.2.1" });
    const ledger = await provider.create("Service", { name: "ledger", node: "ferry" });
    const prefix = await provider.create("KeyPrefix", { pathPrefix: "half/", subkeys: { a: "1", b: "2" } });
    const half = await tokenWith(agent, "half", 'key "half/a" { policy = "read" }\nnode "ferry" { policy = "read" }');
    await using blind = await providerWith(half.SecretID);
    ledger.provider = prefix.provider = blind;
    await expect(prefix.refresh()).rejects.toThrow('may not read "half/b"');
    await expect(ledger.refresh()).rejects.toThrow('may not read service "ledger"');
  });

  test("a resource's own token is used, and the provider's stands in once it is deleted", async () => {
    const own = await tokenWith(agent, "own", 'key_prefix "own/" { policy = "write" }');
    const inputs = { pathPrefix: "own/", subkeys: { a: "1" }, token: own.SecretID };
    await expect(provider.create("KeyPrefix", { ...inputs, pathPrefix: "not-own/" })).rejects.toThrow(
      /Permission denied/,
    );
    const prefix = await provider.create("KeyPrefix", inputs);
    await agent.api("DELETE", `/v1/acl/token/${own.AccessorID}`);
    expect(await prefix.refresh()).toEqual([]);
    expect(prefix.logged("warning")).toContain("the provider's token is used");
    await prefix.destroy();
    expect(await valuesUnder(agent, "own/")).toEqual({});
  });
});

describe("the oldest Consul", () => {
  test.each(Object.entries({ keyPrefix, keys, node, service }))("takes the lifecycle of %s", async (name, scenario) =>
    runLifecycle(servers[1].provider, await scenario(old, name)),
  );

  test("gets transactions of 64 operations after one refusal", async () => {
    await using tap = await tappedProvider(old);
    await tap.provider.create("KeyPrefix", { pathPrefix: "many/", subkeys: manyKeys(150) });
    expect(tap.sizes()).toEqual([128, 64, 64, 22]);
  });
});

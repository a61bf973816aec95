import { describe, expect, test } from "vitest";
import { stopAfterAll, useNomad } from "../../../support/agents.ts";
import { Provider, settingsFor, useProvider } from "../../../support/driver.ts";
import { eventually, failureOf } from "../../../support/eventually.ts";
import { fetchStored, runLifecycle, scenariosIn } from "../../../support/lifecycle.ts";
import { startProxy } from "../../../support/proxy.ts";
import { startEnterprise } from "./stand-in.ts";

const community = await useNomad({ client: false });
const enterprise = await stopAfterAll(startEnterprise(community));
const provider = await useProvider("nomad", enterprise);
const unlicensed = await useProvider("nomad", community);

const limits = [{ region: "global", regionLimit: { cpu: 100 } }];

describe("on a stand-in for Nomad Enterprise", () => {
  test.each(scenariosIn(import.meta.glob("./scenarios/*.ts")))("the lifecycle of $name", async ({ name, load }) => {
    await runLifecycle(provider, await (await load())(enterprise, name));
  });

  test("a quota's delete takes it off its namespaces, and changes nothing else in them", async () => {
    const quota = await provider.create("QuoteSpecification", { name: "tiny", limits });
    await provider.create("Namespace", { name: "held", quota: "tiny", meta: { a: "b" } });
    await quota.destroy();
    expect(await fetchStored(enterprise, "/v1/quota/tiny")).toBeUndefined();
    expect(await fetchStored(enterprise, "/v1/namespace/held")).toMatchObject({ Quota: "", Meta: { a: "b" } });
  });

  test("a namespace that cannot be deleted keeps its quota", async () => {
    await using own = await Provider.start("nomad", settingsFor("nomad", enterprise));
    const namespace = await own.create("Namespace", { name: "busy", quota: "small" });
    await community.api("PUT", "/v1/var/kept?namespace=busy", { Items: { a: "b" } });
    const failure = failureOf(namespace.destroy());
    await eventually(() => expect(namespace.logged()).toContain("variables"));
    await own.cancel();
    expect(await failure).toMatch(/cancelled/);
    expect(await fetchStored(enterprise, "/v1/namespace/busy")).toMatchObject({ Quota: "small" });
  });

  test("a quota that cannot be deleted stays on its namespaces", async () => {
    await using proxy = await startProxy(enterprise);
    proxy.fault = ({ method }) => (method === "DELETE" ? { status: 403, body: "Permission denied" } : undefined);
    await using refused = await Provider.start("nomad", settingsFor("nomad", proxy));
    const quota = await refused.create("QuoteSpecification", { name: "firm", limits });
    await provider.create("Namespace", { name: "limited", quota: "firm" });
    await expect(quota.destroy()).rejects.toThrow("Permission denied");
    expect(await fetchStored(enterprise, "/v1/namespace/limited")).toMatchObject({ Quota: "firm" });
  });

  test("an update keeps an empty list of what is allowed, and a default that the program does not name", async () => {
    const VaultConfiguration = { Default: "main", Allowed: [] };
    const ConsulConfiguration = { Default: "edge", Allowed: [] };
    await enterprise.api("PUT", "/v1/namespace/closed", { Name: "closed", VaultConfiguration, ConsulConfiguration });
    const namespace = await provider.import("Namespace", "closed");
    await namespace.up({ name: "closed", consulConfig: { denieds: ["core"] } });
    const stored = await fetchStored(enterprise, "/v1/namespace/closed");
    expect(stored.VaultConfiguration).toEqual({ ...VaultConfiguration, Denied: null });
    expect(stored.ConsulConfiguration).toEqual({ Default: "edge", Allowed: null, Denied: ["core"] });
  });

  test("an update keeps the governance that the program does not mention", async () => {
    const namespace = await provider.create("Namespace", { name: "ruled" });
    const NodePoolConfiguration = { Default: "gpu", Allowed: ["gpu"] };
    await enterprise.api("PUT", "/v1/namespace/ruled", { Name: "ruled", NodePoolConfiguration });
    expect(await namespace.refresh()).toEqual([]);
    await namespace.up({ name: "ruled", description: "new" });
    expect(await fetchStored(enterprise, "/v1/namespace/ruled")).toMatchObject({ NodePoolConfiguration });
  });

  test("the functions give the licensed fields", async () => {
    const access = { default: "x", alloweds: ["x"], denieds: [] };
    await provider.create("Namespace", {
      name: "rich",
      nodePoolConfig: access,
      vaultConfig: access,
      consulConfig: access,
    });
    expect(await provider.invoke("getNamespace", { name: "rich" })).toMatchObject({
      nodePoolConfigs: [access],
      vaultConfigs: [access],
      consulConfigs: [access],
    });
    const schedulerConfig = { schedulerAlgorithm: "", memoryOversubscription: "disabled" };
    await provider.create("NodePool", { name: "rich", schedulerConfig });
    expect((await provider.invoke("getNodePool", { name: "rich" })).schedulerConfigs).toEqual([schedulerConfig]);
  });
});

describe("on a community server", () => {
  test.each([
    ["QuoteSpecification", { limits }],
    ["SentinelPolicy", { scope: "submit-job", enforcementLevel: "advisory", policy: "main = true" }],
    ["Namespace", { quota: "small" }],
    ["Namespace", { nodePoolConfig: { default: "gpu" } }],
    ["Namespace", { vaultConfig: { default: "main" } }],
    ["Namespace", { consulConfig: { default: "edge" } }],
    ["NodePool", { schedulerConfig: { schedulerAlgorithm: "spread" } }],
  ])("%s with %j says that it needs Enterprise", async (type, inputs) => {
    await expect(unlicensed.create(type, inputs)).rejects.toThrow(/needs? Nomad Enterprise/);
  });

  test.each(["QuoteSpecification", "SentinelPolicy"])("there is no %s to list", async (type) => {
    expect(await unlicensed.list(type)).toEqual([]);
  });
});

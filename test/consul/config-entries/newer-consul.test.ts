import { expect, test } from "vitest";
import { asList } from "../../../src/model/value.ts";
import { stopAfterAll } from "../../support/agents.ts";
import { inClear, Provider, useProvider } from "../../support/driver.ts";
import { fetchStored, runLifecycle } from "../../support/lifecycle.ts";
import { startStandIn } from "./stand-in.ts";
import { entryInputs, putEntry, storedEntry } from "./support.ts";

const standIn = await stopAfterAll(startStandIn());
const provider = await useProvider("consul", standIn);
const future = await stopAfterAll(startStandIn({ isFuture: true }));
const onFuture = await useProvider("consul", future);

test("an unknown kind and its fields are sent unchanged, with exact integers", async () => {
  const fields = '"Big":18446744073709551615,"off":false,"Labels":{"My_Key":""},"None":null';
  const entry = await onFuture.create("ConfigEntry", entryInputs("loom", "a", `{${fields}}`));
  expect(future.received.at(-1)).toBe(`{"Kind":"loom","Name":"a",${fields}}`);
  expect(await onFuture.list("ConfigEntry")).toContainEqual({ id: "loom/a", name: "a" });
  for (const [from, to] of [
    ["615", "614"],
    ["My_Key", "mykey"],
    ['"off":false,', ""],
  ]) {
    expect((await entry.preview(entryInputs("loom", "a", `{${fields.replace(from, to)}}`))).op).toBe("update");
  }
  const { configJson } = await onFuture.invoke("getConfigEntry", { kind: "loom", name: "a" });
  expect(configJson).toContain('"Big":18446744073709551615');
});

test("a newer field that is set to false is sent", async () => {
  const entry = await onFuture.create("ConfigEntry", entryInputs("service-defaults", "b", {}));
  await entry.up(entryInputs("service-defaults", "b", { Newer: false }));
  expect(await storedEntry(future, "service-defaults", "b")).toMatchObject({ Newer: false });
});

test("what the server does to an unknown kind is no drift, and what a person does is", async () => {
  future.normalizers.spindle = (entry) => ({ Speed: 3, ...entry, Threads: asList(entry.Threads).toSorted() });
  const inputs = entryInputs("spindle", "c", { Threads: ["z", "a"] });
  const entry = await onFuture.create("ConfigEntry", inputs);
  expect(await entry.refresh()).toEqual([]);
  expect((await entry.preview(inputs)).op).toBe("same");

  await putEntry(future, "spindle", "c", { Threads: ["z", "a"], Speed: 4 });
  expect(await entry.refresh()).toEqual(["configJson"]);
  expect(entry.logged("warning")).toMatch(/: Speed$/);
  await entry.up(inputs);
  expect(await storedEntry(future, "spindle", "c")).toMatchObject({ Speed: 3 });
  expect(await entry.refresh()).toEqual([]);
});

test("a route's status is no drift", async () => {
  const entry = await provider.create("ConfigEntry", entryInputs("http-route", "d", { Hostnames: ["a.test"] }));
  await putEntry(standIn, "http-route", "d", { Hostnames: ["a.test"], Status: { Conditions: [{ Type: "Bound" }] } });
  expect(await entry.refresh()).toEqual([]);
});

test("a certificate's private key is secret when it is imported or looked up", async () => {
  await putEntry(standIn, "inline-certificate", "e", { Certificate: "public", PrivateKey: "BEGIN\nhush\nEND" });
  const imported = await provider.import("ConfigEntry", "inline-certificate/e");
  const found = await provider.invokeMarked("getConfigEntry", { kind: "inline-certificate", name: "e" });
  expect(imported.inputs.configJson).toContain("hush");
  expect(inClear([imported.saved, found])).not.toContain("hush");
});

test.each([
  ["ConfigEntry", { kind: "service-intentions", configJson: '{"Sources": [{"Name": "web", "Action": "allow"}]}' }],
  ["ConfigEntryServiceIntentions", { sources: [{ name: "web", action: "allow" }] }],
])("the namespace that Enterprise fills into a %s is no change, and another is", async (type, content) => {
  const tenancy = { namespace: "team", partition: type.toLowerCase() };
  const inputs = { name: "f", ...tenancy, ...content };
  const entry = await provider.create(type, inputs);
  expect(await entry.refresh()).toEqual([]);
  const [{ id }] = await provider.list(type, tenancy);
  expect(id).toMatch(`${tenancy.partition}/team/`);
  expect((await (await provider.import(type, id)).preview(inputs)).changes).toEqual({});

  const Sources = [{ Name: "web", Namespace: "default", Action: "allow" }];
  await standIn.api("PUT", `/v1/config?ns=team&partition=${tenancy.partition}`, {
    Kind: "service-intentions",
    Name: "f",
    Sources,
  });
  expect(await entry.refresh()).not.toEqual([]);
});

test("the provider's namespace is not applied to what belongs to a partition", async () => {
  await using scoped = await Provider.start("consul", { address: standIn.address, namespace: "team" });
  await scoped.create("ConfigEntry", entryInputs("proxy-defaults", undefined, {}));
  expect(await storedEntry(standIn, "proxy-defaults", "global")).toMatchObject({ Namespace: "default" });

  const exports = await scoped.create("ConfigEntryExportedServices", { partition: "north" });
  expect(await fetchStored(standIn, "/v1/config/exported-services/north?partition=north")).toMatchObject({
    Name: "north",
  });
  expect((await scoped.import("ConfigEntryExportedServices", exports.id)).inputs).toEqual({ partition: "north" });
});

test("a typed entry keeps the fields that it cannot express", async () => {
  const subsets = [{ name: "blue", filter: "", onlyPassing: true }];
  const entry = await onFuture.create("ConfigEntryServiceResolver", { name: "g", subsets });
  const newer = { Newer: 1, Subsets: { blue: { OnlyPassing: true, Newer: 2 } }, LoadBalancer: { Newer: 3 } };
  await putEntry(future, "service-resolver", "g", newer);
  expect(await entry.refresh()).toEqual([]);
  await entry.up({ name: "g", subsets, defaultSubset: "blue" });
  expect(await storedEntry(future, "service-resolver", "g")).toMatchObject({ ...newer, DefaultSubset: "blue" });
});

test("the lifecycle of exports in the resource API", async () => {
  const path = "/api/multicluster/v2/exportedservices/shop?partition=north&ns=team";
  const where = { kind: "ExportedServices", name: "Shop", partition: "north", namespace: "team" };
  const lists = {
    services: ["a", "b"],
    peerConsumers: ["west"],
    partitionConsumers: ["south"],
    samenessGroupConsumers: ["shops"],
  };
  const data = {
    services: ["a", "b"],
    consumers: [{ peer: "west" }, { partition: "south" }, { samenessGroup: "shops" }],
  };
  await runLifecycle(provider, {
    type: "ConfigEntryV2ExportedServices",
    rows: [
      { inputs: { ...where, peerConsumers: ["east"] }, stored: { data: { consumers: [{ peer: "east" }] } } },
      { inputs: { ...where, ...lists }, stored: { data } },
    ],
    stored: () => fetchStored(standIn, path),
    drift: () => standIn.api("PUT", path, { data: { services: ["c"] } }),
    importId: () => "north/team/ExportedServices/shop",
    listedBy: { partition: "north", namespace: "team" },
  });

  await expect(provider.invoke("getConfigEntryV2ExportedServices", where)).rejects.toThrow(
    'no ExportedServices named "Shop"',
  );
  expect((await provider.create("ConfigEntryV2ExportedServices", { ...where, ...lists })).id).toBe(
    "ExportedServicesnorthteamshop",
  );
  expect(await provider.invoke("getConfigEntryV2ExportedServices", where)).toEqual({
    id: "uid-shop",
    ...where,
    ...lists,
  });
});

test("exports of a whole partition are never given a namespace", async () => {
  await using scoped = await Provider.start("consul", { address: standIn.address, namespace: "team" });
  const inputs = { kind: "PartitionExportedServices", name: "global", partition: "south", peerConsumers: ["west"] };
  const exports = await scoped.create("ConfigEntryV2ExportedServices", inputs);
  expect(await exports.refresh()).toEqual([]);
  expect(await scoped.list("ConfigEntryV2ExportedServices", { partition: "south", namespace: "team" })).toHaveLength(1);
  await exports.destroy();
});

test("the path that Consul gives a route without one is no change, and a narrower one is", async () => {
  const matching = (Path?: object) => ({ Rules: [{ Matches: [{ Method: "GET", Path }] }] });
  await putEntry(standIn, "http-route", "h", matching({ Match: "prefix", Value: "/" }));
  const route = await provider.import("ConfigEntry", "http-route/h");
  const opFor = async (Path?: object) => (await route.preview(entryInputs("http-route", "h", matching(Path)))).op;
  expect([await opFor(), await opFor({ Value: "/a" })]).toEqual(["same", "same"]);
  expect(await opFor({ Match: "prefix", Value: "/a" })).toBe("update");
  expect(await opFor({ Match: "exact", Value: "/" })).toBe("update");
});

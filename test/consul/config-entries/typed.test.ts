import { describe, expect, test } from "vitest";
import type { Bag } from "../../../src/model/value.ts";
import { useConsul } from "../../support/agents.ts";
import { type Managed, useProvider } from "../../support/driver.ts";
import { entryInputs, permissions, putEntry, speakHttp, storedEntry } from "./support.ts";

const agent = await useConsul();
const provider = await useProvider("consul", agent);

async function expectClean(resource: Managed, inputs: Bag) {
  expect((await resource.preview(inputs)).changes).toEqual({});
  expect(await resource.refresh()).toEqual([]);
  expect((await resource.preview(inputs)).changes).toEqual({});
  expect(resource.logged("warning")).toBe("");
}

const defaults = (name: string, limits: Bag) => ({
  name,
  protocol: "http",
  exposes: [{}],
  upstreamConfigs: [{ defaults: [{ limits: [limits] }] }],
});
const limitsOf = async (name: string) =>
  (await storedEntry(agent, "service-defaults", name)).UpstreamConfig.Defaults.Limits;

test.each([
  [
    "ConfigEntryServiceResolver",
    { name: "a", subsets: [{ name: "blue", filter: "Service.Meta.lane == blue", onlyPassing: true }] },
  ],
  ["ConfigEntryServiceDefaults", defaults("b", { maxConnections: 64 })],
  [
    "ConfigEntryServiceDefaults",
    {
      name: "c",
      protocol: "tcp",
      exposes: [],
      namespace: "",
      envoyExtensions: [],
      upstreamConfigs: [{ overrides: [{ name: "db", namespace: "default", partition: "" }] }],
    },
  ],
  ["ConfigEntryMesh", {}],
])("a minimal %s is created and clean", async (type, inputs) =>
  expectClean(await provider.create(type, inputs), inputs),
);

test("a limit of 0 is sent, and differs from none", async () => {
  const entry = await provider.create("ConfigEntryServiceDefaults", defaults("d", { maxConnections: 0 }));
  expect(await limitsOf("d")).toEqual({ MaxConnections: 0 });
  await expectClean(entry, defaults("d", { maxConnections: 0 }));
  expect((await entry.preview(defaults("d", {}))).op).toBe("update");
});

test("the order of permissions matters, and the order of sources does not", async () => {
  await speakHttp(agent, "e");
  const [kiosk, any] = [
    { name: "kiosk", permissions: permissions.inputs },
    { name: "*", action: "deny" },
  ];
  const entry = await provider.create("ConfigEntryServiceIntentions", { name: "e", sources: [any, kiosk] });
  await expectClean(entry, { name: "e", sources: [kiosk, any] });
  const swapped = { ...kiosk, permissions: permissions.inputs.toReversed() };
  expect((await entry.preview({ name: "e", sources: [any, swapped] })).op).toBe("update");

  await agent.api("PUT", "/v1/connect/intentions/exact?source=porter&destination=e", { Action: "allow" });
  expect(await entry.refresh()).toEqual([expect.stringMatching(/^sources\[\d\]$/)]);
});

test("a route's unset timeouts read as 0s, and are not sent", async () => {
  await speakHttp(agent, "timeless");
  const inputs = { name: "timeless", routes: [{ destination: { numRetries: 1 } }] };
  const router = await provider.create("ConfigEntryServiceRouter", inputs);
  await expectClean(router, inputs);
  expect(router.outputs).toMatchObject({ routes: [{ destination: { requestTimeout: "0s", idleTimeout: "0s" } }] });
  expect((await provider.import("ConfigEntryServiceRouter", "timeless")).inputs).toMatchObject({
    routes: inputs.routes,
  });
  expect((await storedEntry(agent, "service-router", "timeless")).Routes).toEqual([{ Destination: { NumRetries: 1 } }]);
});

test("a subset that is named twice is refused", async () => {
  const subset = { name: "blue", filter: "", onlyPassing: true };
  const twice = provider.create("ConfigEntryServiceResolver", { name: "f", subsets: [subset, subset] });
  await expect(twice).rejects.toThrow("subsets has the same name twice");
});

test("an entry moves between the generic and the typed resource without being deleted", async () => {
  const generic = await provider.create("ConfigEntry", { ...entryInputs("mesh", undefined, {}), adopt: true });
  await provider.configure();
  const typed = await provider.create("ConfigEntryMesh", { meta: { by: "typed" }, adopt: true });
  await generic.destroy();
  expect(await storedEntry(agent, "mesh", "mesh")).toMatchObject({ Meta: { by: "typed" } });

  await provider.configure();
  await provider.create("ConfigEntry", { ...entryInputs("mesh", undefined, { Meta: { by: "generic" } }), adopt: true });
  await typed.destroy();
  expect(await storedEntry(agent, "mesh", "mesh")).toMatchObject({ Meta: { by: "generic" } });
});

test("a name that changes only in case keeps its entry", async () => {
  const entry = await provider.create("ConfigEntryServiceResolver", { name: "Case" });
  await provider.configure();
  expect((await entry.up({ name: "case" })).op).toBe("replace");
  expect(await storedEntry(agent, "service-resolver", "case")).toMatchObject({ Name: "case" });
});

test("a property that Consul accepts and then drops fails the update", async () => {
  const services = [{ name: "web", namespace: "team", consumers: [{ peer: "west" }] }];
  await expect(provider.create("ConfigEntryExportedServices", { services })).rejects.toThrow(
    /did not store services\[0\].namespace.*needs Consul Enterprise/,
  );
});

test("a server without the resource API is not taken to have deleted its exports", async () => {
  const inputs = { kind: "ExportedServices", name: "g", partition: "default" };
  const exports = provider.resource("ConfigEntryV2ExportedServices");
  await expect(exports.up(inputs)).rejects.toThrow("needs the resource API of Consul 1.18");
  exports.saved = { id: "g", inputs, outputs: { ...inputs, id: "g" } };
  await expect(exports.refresh()).rejects.toThrow("needs the resource API of Consul 1.18");
  expect(await provider.list("ConfigEntryV2ExportedServices")).toEqual([]);
});

describe("state from the bridged provider", () => {
  function bridged(type: string, inputs: Bag, recorded: Bag = {}) {
    const resource = provider.resource(type);
    const id = String(inputs.name);
    resource.saved = { id, inputs, outputs: { ...inputs, id, namespace: "", partition: "", meta: {}, ...recorded } };
    return resource;
  }

  const sources = (http: Bag) => [{ name: "kiosk", permissions: [{ action: "allow", https: [http] }] }];
  const rule = { pathPrefix: "/public", methods: ["GET"], headers: [{ name: "x-team", exact: "red" }] };

  test.each([
    ["h", "what Consul had", { pathPrefix: "", methods: ["GET"], headers: [] }],
    ["i", "the program", rule],
  ])("corrects the widened rule of %s once, when the state holds %s", async (name, _, recorded) => {
    await speakHttp(agent, name);
    const Sources = [{ Name: "kiosk", Permissions: [{ Action: "allow", HTTP: { Methods: ["GET"] } }] }];
    await putEntry(agent, "service-intentions", name, { Sources });
    const inputs = { name, sources: sources(rule) };
    const entry = bridged("ConfigEntryServiceIntentions", inputs, { sources: sources(recorded) });

    expect(Object.keys((await entry.up(inputs)).changes).sort()).toEqual([
      "sources[0].permissions[0].https[0].headers[0]",
      "sources[0].permissions[0].https[0].pathPrefix",
    ]);
    expect((await storedEntry(agent, "service-intentions", name)).Sources[0].Permissions[0].HTTP).toEqual({
      PathPrefix: "/public",
      Header: [{ Name: "x-team", Exact: "red" }],
      Methods: ["GET"],
    });
    await expectClean(entry, inputs);
  });

  test("corrects headers that were added instead of set", async () => {
    await speakHttp(agent, "j");
    await putEntry(agent, "service-router", "j", {
      Routes: [{ Destination: { RequestHeaders: { Add: { a: "b" } } } }],
    });
    const inputs = { name: "j", routes: [{ destination: { requestHeaders: { set: { a: "b" } } } }] };
    expect((await bridged("ConfigEntryServiceRouter", inputs).up(inputs)).op).toBe("update");
    expect((await storedEntry(agent, "service-router", "j")).Routes).toEqual([
      { Destination: { RequestHeaders: { Set: { a: "b" } } } },
    ]);
  });

  test("is no change where only the state was wrong", async () => {
    await putEntry(agent, "service-defaults", "k", {
      Protocol: "http",
      UpstreamConfig: { Defaults: { Limits: { MaxConnections: 64 } } },
    });
    const inputs = defaults("k", { maxConnections: 64 });
    const recorded = {
      ...defaults("k", { maxConnections: 64, maxPendingRequests: 0, maxConcurrentRequests: 0 }),
      exposes: [{ checks: false, paths: [] }],
      meshGateways: [{ mode: "" }],
      transparentProxies: [{ outboundListenerPort: 0, dialedDirectly: false }],
    };
    await expectClean(bridged("ConfigEntryServiceDefaults", inputs, recorded), inputs);

    await agent.api("DELETE", "/v1/config/service-defaults/k");
    expect((await bridged("ConfigEntryServiceDefaults", inputs, recorded).preview(inputs)).changes).toEqual({});
  });
});

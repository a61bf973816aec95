/** Inputs and answers of releases that cannot run here, put onto real agents by a proxy. */
import { describe, expect, test } from "vitest";
import { jwtIssuer } from "../consul/acl/support.ts";
import { enterprise } from "../consul/enterprise/stand-in.ts";
import { startFront } from "../consul/stand-in.ts";
import { useConsul, useNomad } from "../support/agents.ts";
import { inClear, Provider, settingsFor, useProvider } from "../support/driver.ts";
import { failureOf } from "../support/eventually.ts";
import { startProxy } from "../support/proxy.ts";
import { recode } from "./oracle.ts";

const [nomadAgent, consulAgent] = await Promise.all([useNomad({ client: false }), useConsul()]);
const [nomad, consul] = await Promise.all([useProvider("nomad", nomadAgent), useProvider("consul", consulAgent)]);

describe("a namespace's extra claims", () => {
  const claims = { requiredExtraClaims: { team: "${job.id}" }, optionalExtraClaims: { dc: "${node.datacenter}" } };
  const Claims = { RequiredExtraClaims: claims.requiredExtraClaims, OptionalExtraClaims: claims.optionalExtraClaims };

  test("are stored, removed with their input, and kept by a program that never gave them", async () => {
    let stored: object | undefined;
    await using proxy = await startProxy(nomadAgent);
    proxy.fault = ({ method, url, body }) => {
      if (!url.startsWith("/v1/namespace/")) return undefined;
      if (method === "PUT") stored = recode("nomad.Namespace", JSON.parse(String(body)));
      return stored && { status: 200, body: JSON.stringify(stored) };
    };
    await using provider = await Provider.start("nomad", settingsFor("nomad", proxy));
    const namespace = await provider.create("Namespace", { name: "shop", ...claims });
    expect(stored).toMatchObject(Claims);
    expect(namespace.logged("warning")).toBe("");
    await namespace.up({ name: "shop" });
    expect(stored).toMatchObject({ RequiredExtraClaims: null, OptionalExtraClaims: null });

    stored = { ...stored, ...Claims };
    expect(await namespace.refresh()).toEqual([]);
    await namespace.up({ name: "shop", description: "edited" });
    expect(stored).toMatchObject({ ...Claims, Description: "edited" });
  });

  test.each([
    ["Namespace", claims, /did not store requiredExtraClaims\.team.*needs Nomad 2\.0\.3 or newer/],
    ["SchedulerConfig", { nodeLimitForFeasibilityChecks: 20 }, /did not store nodeLimit.*needs Nomad 2\.0\.1 or newer/],
  ])("an older Nomad drops the newer input of a %s, and the failure names the release", async (type, inputs, words) => {
    const resource = nomad.resource(type);
    expect(await failureOf(resource.up(inputs))).toMatch(words);
    expect((await resource.preview(inputs)).op).toBe("update");
  });
});

test.each(["sentinel", "sentinel/freeze", "sentinels", "jobs", "job-templates", "job-templates/web", "other"])(
  "the variable nomad/%s is accepted exactly where Nomad accepts it",
  async (name) => {
    const path = `nomad/${name}`;
    const failure = await failureOf(nomad.resource("Variable").check({ path, items: { a: "b" } }));
    expect(failure === "").toBe((await nomadAgent.fetch("PUT", `/v1/var/${path}`, { Items: { a: "b" } })).ok);
  },
);

test("the scheduler's node limit is sent as Nomad 2 takes it", async () => {
  await using proxy = await startProxy(nomadAgent);
  await using provider = await Provider.start("nomad", settingsFor("nomad", proxy));
  // The agent behind the proxy is older, and drops it.
  await failureOf(provider.create("SchedulerConfig", { nodeLimitForFeasibilityChecks: 20 }));
  const { body } = proxy.requests.find(({ method }) => method === "PUT");
  expect(recode("nomad.SchedulerConfiguration", JSON.parse(String(body))).NodeLimitForFeasibilityChecks).toBe(20);
});

describe("a service", async () => {
  await consulAgent.api("PUT", "/v1/catalog/register", { Node: "barge", Address: "192.0.2.1" });
  const ports = [
    { name: "http", port: 80, default: true },
    { name: "admin", port: 81 },
  ];
  const Ports = [
    { Name: "http", Port: 80, Default: true },
    { Name: "admin", Port: 81, Default: false },
  ];

  test("keeps its socket through an update", async () => {
    const Service = { Service: "local", SocketPath: "/run/local.sock" };
    await consulAgent.api("PUT", "/v1/catalog/register", { Node: "barge", SkipNodeUpdate: true, Service });
    const service = await consul.import("Service", "barge/local");
    await service.up({ name: "local", node: "barge", tags: ["edited"] });
    const { Services } = await consulAgent.api<{ Services: object }>("GET", "/v1/catalog/node/barge");
    expect(Services).toMatchObject({ local: { ...Service, Tags: ["edited"] } });
  });

  test("has several ports, keeps them when they are left out, and trades them for one", async () => {
    let stored: unknown;
    await using front = await startFront(consulAgent, async (call, forward) => {
      if (call.path === "/v1/catalog/register") {
        const { Service, ...rest } = JSON.parse(call.body);
        stored = recode("consul.AgentService", Service).Ports;
        return forward({ ...call, body: JSON.stringify({ ...rest, Service: { ...Service, Ports: undefined } }) });
      }
      const reply = await forward(call);
      if (call.path !== "/v1/catalog/node/barge") return reply;
      const node = await reply.json();
      if (node.Services.mill) node.Services.mill.Ports = stored;
      return Response.json(node);
    });
    await using provider = await Provider.start("consul", settingsFor("consul", front));
    const base = { name: "mill", node: "barge" };
    const service = await provider.create("Service", { ...base, ports });
    expect([stored, await service.refresh(), service.logged("warning")]).toEqual([Ports, [], ""]);

    const imported = await provider.import("Service", "barge/mill");
    expect(imported.inputs.ports).toEqual(ports);
    await imported.up({ ...base, tags: ["edited"] });
    expect(stored).toEqual(Ports);
    await imported.up({ ...base, port: 80 });
    expect([stored, await imported.refresh()]).toEqual([undefined, []]);
    await expect(imported.up({ ...base, port: 80, ports })).rejects.toThrow("port and ports exclude each other");
  });

  test("with several ports is told which Consul it needs", async () => {
    const service = consul.resource("Service");
    const failure = await failureOf(service.up({ name: "kiln", node: "barge", ports }));
    expect(failure).toMatch(/ports.*needs Consul 1\.22 or newer/);
  });
});

describe("an auth method", () => {
  test("keeps its TokenNameFormat through an update", async () => {
    await using front = await startFront(consulAgent, enterprise(consulAgent));
    await using provider = await Provider.start("consul", settingsFor("consul", front));
    const inputs = { name: "named", type: "jwt", configJson: JSON.stringify(jwtIssuer().config) };
    const method = await provider.create("AclAuthMethod", inputs);
    const url = "/v1/acl/auth-method/named";
    await front.api("PUT", url, { ...(await front.api<object>("GET", url)), TokenNameFormat: "${value.team}" });
    await method.up({ ...inputs, description: "edited" });
    expect(await front.api("GET", url)).toMatchObject({ Description: "edited", TokenNameFormat: "${value.team}" });
  });

  test("has the key of its client assertion as a secret, when it is imported or looked up", async () => {
    const Config = { OIDCClientAssertion: { PrivateKey: { PemKey: "-----BEGIN-----\nhush-hush\n-----END-----\n" } } };
    await using front = await startFront(consulAgent, async (call, forward) =>
      call.path === "/v1/acl/auth-method/sso" ? Response.json({ Name: "sso", Type: "oidc", Config }) : forward(call),
    );
    await using provider = await Provider.start("consul", settingsFor("consul", front));
    const imported = await provider.import("AclAuthMethod", "sso");
    const found = await provider.invokeMarked("getAclAuthMethod", { name: "sso" });
    expect(imported.inputs.configJson).toContain("hush-hush");
    expect(inClear([imported.saved, found])).not.toContain("hush-hush");
  });
});

test.each([" edge", "shop/edge ", "shop/..%2Fedge"])(
  "the key %j is refused only by a Consul that refuses it",
  async (path) => {
    const inputs = { keys: [{ path, value: "a", delete: true }] };
    await using front = await startFront(consulAgent, async (call, forward) =>
      /^\/v1\/kv\/.*edge/.test(call.path) ? new Response("invalid key name", { status: 400 }) : forward(call),
    );
    await using strict = await Provider.start("consul", settingsFor("consul", front));
    await expect(strict.create("Keys", inputs)).rejects.toThrow("disable_kv_key_validation");
    await consulAgent.api("PUT", "/v1/kv/witness", "a");
    expect(await consulAgent.api("GET", "/v1/kv/?keys")).toEqual(["witness"]);

    await strict.configure(settingsFor("consul", consulAgent));
    const keys = await strict.create("Keys", inputs);
    expect(await consulAgent.api("GET", "/v1/kv/?keys")).toContain(path);
    await keys.destroy();
  },
);

describe("a Nomad token's chosen accessor ID and secret", () => {
  const ids = { accessorId: "0b6c7f0e-3a51-4d1e-9c55-2f8d1a7e4b90", secretId: "5e2d9a44-8c17-4f63-b0a9-71c3e6d5f218" };
  const inputs = { name: "chosen", type: "client", policies: ["deploy"], ...ids };

  test("are sent as the api module uploads a token, and an existing token is refused", async () => {
    let stored: object | undefined;
    await using proxy = await startProxy(nomadAgent);
    proxy.fault = ({ method, url, body }) => {
      if (!url.startsWith(`/v1/acl/token/${ids.accessorId}`)) return undefined;
      if (method === "PUT")
        stored = { ...recode("nomad.ACLToken", JSON.parse(String(body))), ...(stored && { SecretID: ids.secretId }) };
      if (method === "DELETE") stored = undefined;
      return method === "GET" && !stored ? undefined : { status: 200, body: JSON.stringify(stored ?? {}) };
    };
    await using provider = await Provider.start("nomad", settingsFor("nomad", proxy));
    const token = await provider.create("AclToken", { ...inputs, secretId: `${ids.secretId}\n` });
    expect(stored).toMatchObject({ AccessorID: ids.accessorId, SecretID: ids.secretId, Name: "chosen" });
    expect(token.id).toBe(ids.accessorId);
    expect(inClear(token.saved)).not.toContain(ids.secretId);
    expect(await token.refresh()).toEqual([]);
    expect(await token.up({ ...inputs, name: "renamed" })).toMatchObject({ op: "update", changes: { name: "update" } });
    expect(await token.preview({ ...inputs, global: true })).toMatchObject({ op: "replace", deleteFirst: true });
    await provider.configure();
    await expect(provider.create("AclToken", inputs)).rejects.toThrow("already has");
  });

  test("are refused by an older Nomad, and the error names the release", async () => {
    await expect(nomad.create("AclToken", inputs)).rejects.toThrow("need Nomad 2.0.3 or newer");
    await expect(nomad.create("AclToken", { ...inputs, secretId: undefined })).rejects.toThrow("need each other");
  });
});

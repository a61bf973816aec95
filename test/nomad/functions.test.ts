import { createPublicKey } from "node:crypto";
import { describe, expect, test } from "vitest";
import { useNomad } from "../support/agents.ts";
import { Provider, Secret, settingsFor, useProvider } from "../support/driver.ts";
import { eventually } from "../support/eventually.ts";
import { nodeIdOf, putPolicy, putRole, writer } from "./support/fixtures.ts";

const client = {
  node_class: "big",
  min_dynamic_port: 20_000,
  max_dynamic_port: 32_000,
  meta: { rack: "r1" },
  reserved: { memory: 7, reserved_ports: "22" },
};
const agent = await useNomad({ config: { datacenter: "east", client } });
const provider = await useProvider("nomad", agent);
const nodeId = await nodeIdOf(agent);

const shop = { Name: "shop", Description: "sells", Meta: { a: "b" }, Capabilities: { DisabledTaskDrivers: ["exec"] } };
await agent.api("PUT", "/v1/namespace/shop", shop);
function putJob(ID: string, Namespace: string, service: string) {
  const task = { Name: "run", Driver: "raw_exec", Config: { command: "/bin/sleep", args: ["900"] } };
  const group = {
    Name: "app",
    Count: 2,
    Networks: [{ DynamicPorts: [{ Label: "http" }] }],
    Services: [{ Name: service, Provider: "nomad", PortLabel: "http", Tags: ["b", "a"] }],
    Scaling: { Min: 1, Max: 5, Policy: { cooldown: "1m" } },
    Tasks: [{ ...task, Resources: { CPU: 20, MemoryMB: 16 }, LogConfig: { Disabled: true } }],
  };
  return agent.api("PUT", "/v1/jobs", { Job: { ID, Namespace, TaskGroups: [group] } });
}

const [roleId, volume] = await Promise.all([
  putRole(agent, "readers"),
  provider.create("DynamicHostVolume", { name: "bin", pluginId: "mkdir", capabilities: [writer], capacityMax: "1GiB" }),
  putPolicy(agent, "writers", 'node { policy = "write" }'),
  agent.api("PUT", "/v1/node/pool/gpu", { Name: "gpu", Description: "fast", Meta: { a: "b" }, NodeIdentityTTL: "2h" }),
  putJob("web", "default", "site"),
  putJob("till", "shop", "till"),
]);

const each = (value: object) => [expect.objectContaining(value), expect.objectContaining(value)];
const role = { id: roleId, name: "readers", description: "for readers", policies: [{ name: "readers" }] };
const pool = { name: "gpu", description: "fast", meta: { a: "b" }, nodeIdentityTtl: "2h0m0s", schedulerConfigs: [] };
const scaling = { enabled: true, type: "horizontal", target: { Namespace: "default", Job: "web", Group: "app" } };
const node = {
  id: nodeId,
  datacenter: "east",
  nodeClass: "big",
  nodePool: "default",
  status: "ready",
  schedulingEligibility: "eligible",
  drivers: [{ name: "raw_exec", detected: true, healthy: true, attributes: { "driver.raw_exec": "true" } }],
  nodeResources: [
    {
      cpus: [{ cpuShares: 20_000, totalCpuCores: expect.toSatisfy((cores) => cores > 0) }],
      memories: [{ memoryMb: expect.toSatisfy((size) => size > 0) }],
      networks: expect.arrayContaining([expect.objectContaining({ ip: "127.0.0.1", cidr: "127.0.0.1/32" })]),
      minDynamicPort: 20_000,
    },
  ],
  reservedResources: [
    { cpus: [{ cpuShares: 0 }], memories: [{ memoryMb: 7 }], networks: { reserved_host_ports: "22" } },
  ],
};

test.each<[string, Record<string, unknown>, object]>([
  ["getAclPolicies", { prefix: "wr" }, { policies: [{ name: "writers", description: "for writers" }] }],
  ["getAclPolicy", { name: "writers" }, { description: "for writers", rules: 'node { policy = "write" }' }],
  ["getAclRole", { id: roleId }, role],
  ["getAclRoles", { prefix: roleId.slice(0, 4) }, { aclRoles: [role] }],
  ["getAllocations", {}, { allocations: each({ jobId: "web", nodeId, taskGroup: "app", jobType: "service" }) }],
  ["getAllocations", { namespace: "*", filter: 'JobID == "till"' }, { allocations: each({ namespace: "shop" }) }],
  ["getDatacenters", { ignoreDownNodes: true }, { datacenters: ["east"] }],
  ["getDatacenters", { prefix: "w" }, { datacenters: [] }],
  ["getDeployments", {}, { deployments: [{ JobID: "web", JobVersion: "0" }] }],
  [
    "getDynamicHostVolume",
    { id: volume.id },
    { name: "bin", nodeId, capabilities: [writer], capacityMax: "1.0 GiB", capacityMaxBytes: 2 ** 30, state: "ready" },
  ],
  [
    "getNamespace",
    { name: "shop" },
    { description: "sells", meta: { a: "b" }, capabilities: [{ disabledTaskDrivers: ["exec"] }], vaultConfigs: [] },
  ],
  ["getNamespaces", {}, { namespaces: ["default", "shop"] }],
  ["getNode", { nodeId }, { ...node, meta: { rack: "r1" }, hostVolumes: [{ name: "bin", id: volume.id }] }],
  ["getNodes", { resources: true, os: true }, { nodes: [{ ...node, attributes: { "os.name": expect.any(String) } }] }],
  ["getNodes", { prefix: nodeId.slice(0, 4) }, { nodes: [{ address: "127.0.0.1", nodeResources: [] }] }],
  ["getNodes", { filter: 'Datacenter == "west"' }, { nodes: [] }],
  ["getNodePool", { name: "gpu" }, pool],
  ["getNodePools", { filter: 'Description == "fast"' }, { nodePools: [pool] }],
  ["getRegions", {}, { regions: ["global"] }],
  ["getScalingPolicies", { jobId: "web", type: "horizontal" }, { policies: [scaling] }],
  ["getScalingPolicies", { jobId: "other" }, { policies: [] }],
  ["getService", { serviceName: "site" }, { namespace: "default", registrations: each({ nodeId, tags: ["b", "a"] }) }],
  ["getService", { serviceName: "till", namespace: "shop", choose: "1|key" }, { registrations: [{ jobId: "till" }] }],
  ["getService", { serviceName: "site", filter: '"c" in Tags' }, { registrations: [] }],
  ["getServices", {}, { services: [{ namespace: "default", name: "site", tags: ["a", "b"] }] }],
  ["getServices", { namespace: "*" }, { services: [{ name: "site" }, { name: "till" }] }],
])("%s gives what the test put there (%#)", async (name, args, result) => {
  await eventually(async () => expect(await provider.invoke(name, args)).toMatchObject(result));
});

test("getAclToken gives the secret as one, and getAclTokens leaves it out", async () => {
  const inputs = { name: "ci", type: "client", policies: ["writers"], roles: [{ id: roleId }], expirationTtl: "1h" };
  const { outputs } = await provider.create("AclToken", inputs);
  const { accessorId, secretId, createTime, expirationTime } = outputs;
  const roles = [{ id: roleId, name: "readers" }];
  expect(outputs.roles).toEqual(roles);
  const summary = {
    accessorId,
    name: "ci",
    type: "client",
    policies: ["writers"],
    roles,
    global: false,
    createTime,
    expirationTime,
  };
  expect(await provider.invokeMarked("getAclToken", { accessorId })).toEqual({
    ...summary,
    id: accessorId,
    secretId: new Secret(secretId),
    expirationTtl: "1h0m0s",
  });
  expect((await provider.invoke("getAclTokens", { prefix: String(accessorId).slice(0, 8) })).aclTokens).toEqual([
    summary,
  ]);
});

test("getScalingPolicy gives the limits, and the policy as JSON", async () => {
  const [{ ID: id }] = await agent.api<[{ ID: string }]>("GET", "/v1/scaling/policies");
  const policy = '{"cooldown":"1m"}';
  expect(await provider.invoke("getScalingPolicy", { id })).toEqual({ ...scaling, id, min: 1, max: 5, policy });
});

test("getSchedulerPolicy gives the settings", async () => {
  const settings = { SchedulerAlgorithm: "spread", PreemptionConfig: { SysBatchSchedulerEnabled: true } };
  await agent.api("PUT", "/v1/operator/scheduler/configuration", { ...settings, MemoryOversubscriptionEnabled: true });
  expect(await provider.invoke("getSchedulerPolicy")).toMatchObject({
    schedulerAlgorithm: "spread",
    memoryOversubscriptionEnabled: true,
    preemptionConfig: { sysbatch_scheduler_enabled: true, system_scheduler_enabled: false },
  });
});

test("getJwks gives each key in both forms", async () => {
  const { keys } = await agent.api<{ keys: [{ kid: string; n: string }] }>("GET", "/.well-known/jwks.json");
  const [{ kid, n }] = keys;
  const result = await provider.invoke("getJwks");
  expect(result.keys).toMatchObject([{ keyId: kid, keyType: "RSA", keyUse: "sig", modulus: n, exponent: "AQAB" }]);
  expect(createPublicKey(String(result.pemKeys)).export({ format: "jwk" }).n).toBe(n);
});

test("NOMAD_NAMESPACE reaches the calls that name no namespace", async () => {
  await using inShop = await Provider.start("nomad", settingsFor("nomad", agent), { env: { NOMAD_NAMESPACE: "shop" } });
  await eventually(async () => {
    expect((await inShop.invoke("getAllocations")).allocations).toEqual(each({ jobId: "till" }));
    expect((await inShop.invoke("getDeployments")).deployments).toMatchObject([{ JobID: "till" }]);
    expect((await inShop.invoke("getServices", { namespace: "default" })).services).toMatchObject([{ name: "site" }]);
  });
});

test("the policy name that Nomad reserves is an error, not an empty policy", async () => {
  await expect(provider.invoke("getAclPolicy", { name: "self" })).rejects.toThrow('reserves the name "self"');
  await expect(provider.import("AclPolicy", "self")).rejects.toThrow('reserves the name "self"');
});

describe("a missing object", () => {
  const id = "00000000-0000-4000-8000-000000000000";

  test.each([
    ["getDynamicHostVolume", { id }],
    ["getNamespace", { name: id }],
    ["getNode", { nodeId: id }],
    ["getNodePool", { name: id }],
  ])("is an error that names it: %s", async (name, args) => {
    await expect(provider.invoke(name, args)).rejects.toThrow(new RegExp(`there is no .*"${id}"`));
  });

  test.each([
    ["getAclPolicy", { name: id }],
    ["getAclRole", { id }],
    ["getAclToken", { accessorId: id }],
    ["getScalingPolicy", { id }],
  ])("gives an empty result and a warning, unless the token is refused: %s", async (name, args) => {
    await using own = await Provider.start("nomad", settingsFor("nomad", agent));
    expect(await own.invoke(name, args)).toEqual({});
    expect(own.logs).toMatchObject([{ severity: "warning", message: expect.stringContaining(`"${id}"`) }]);
    await own.configure(settingsFor("nomad", agent, id));
    await expect(own.invoke(name, args)).rejects.toThrow(/403/);
  });
});

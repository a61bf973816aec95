import { createSign } from "node:crypto";
import { describe, expect, test } from "vitest";
import { useNomad } from "../../support/agents.ts";
import { inClear, Provider, settingsFor, useProvider } from "../../support/driver.ts";
import { eventually } from "../../support/eventually.ts";
import { fetchStored } from "../../support/lifecycle.ts";
import { startProxy } from "../../support/proxy.ts";
import { putPolicy, putRole, rsaKeys } from "../support/fixtures.ts";

const agent = await useNomad({ client: false, config: { acl: { token_min_expiration_ttl: "1ms" } } });
const provider = await useProvider("nomad", agent);
const { publicKey, privateKey } = rsaKeys();

const jwtMethod = {
  type: "JWT",
  tokenLocality: "local",
  maxTokenTtl: "1h",
  config: { jwtValidationPubKeys: [publicKey] },
};

describe("a token", () => {
  const inputs = { name: "ci", type: "client", policies: ["zulu", "alpha"], expirationTtl: "90m" };
  const stored = (id: string) => fetchStored(agent, `/v1/acl/token/${id}`);

  test("keeps its secret and its expiry through a refresh and a rename", async () => {
    const token = await provider.create("AclToken", inputs);
    const { SecretID, ExpirationTime, CreateTime } = await stored(token.id);
    const kept = {
      secretId: SecretID,
      expirationTime: ExpirationTime.replace(/\.\d+/, ""),
      createTime: CreateTime.replace("T", " ").replace("Z", " +0000 UTC"),
    };
    expect(await token.refresh()).toEqual([]);
    expect((await token.preview({ ...inputs, policies: ["alpha", "zulu"], expirationTtl: "1.5h" })).op).toBe("same");
    expect((await token.preview({ ...inputs, name: "cd" })).outputs.accessorId).toBe(token.id);
    expect((await token.up({ ...inputs, name: "cd" })).op).toBe("update");
    expect(await stored(token.id)).toMatchObject({ Name: "cd", SecretID, ExpirationTime });
    expect(token.outputs).toMatchObject(kept);
    expect(inClear(token.saved)).not.toContain(SecretID);
  });

  test("that lost its expiry can still be updated, and a refresh tells of it", async () => {
    const token = await provider.create("AclToken", inputs);
    await agent.api("PUT", `/v1/acl/token/${token.id}`, { ...(await stored(token.id)), ExpirationTime: null });
    await token.up({ ...inputs, name: "cd" });
    await token.refresh();
    expect(await stored(token.id)).toMatchObject({ Name: "cd", ExpirationTime: null });
    expect(token.logged("warning")).toContain("lose its expiry");
  });

  test("that has expired stays in the state, with a warning", async () => {
    const token = await provider.create("AclToken", { ...inputs, expirationTtl: "1ms" });
    await eventually(async () => expect((await token.refresh()) && token.logged("warning")).toContain("has expired"));
    expect(await provider.list("AclToken")).not.toContainEqual(expect.objectContaining({ id: token.id }));
  });

  test("with no name is imported without getting one", async () => {
    const { AccessorID } = await agent.api<{ AccessorID: string }>("PUT", "/v1/acl/token", { Type: "management" });
    const token = await provider.import("AclToken", AccessorID);
    expect((await token.preview(token.inputs)).op).toBe("same");
  });
});

test.each([
  ["AclToken", { type: "client" }, "a client token needs policies or roles"],
  ["AclToken", { type: "management", policies: ["a"] }, "takes no policies or roles"],
  ["AclRole", { policies: [] }, "at least one policy"],
  ["AclPolicy", { rulesHcl: "x", jobAcl: { task: "run" } }, "jobAcl.task needs jobAcl.group"],
  ["AclBindingRule", { authMethod: "a", bindType: "role" }, "bindName is required"],
  ["AclBindingRule", { authMethod: "a", bindType: "management", bindName: "b" }, "bindName must be left out"],
  ["SchedulerConfig", { preemptionConfig: { batch: true } }, "takes only the keys batch_scheduler_enabled"],
])("%s refuses %j", async (type, inputs, message) => {
  await expect(provider.resource(type).check(inputs)).rejects.toThrow(message);
});

describe("a create whose reply is lost", async () => {
  await putPolicy(agent, "lost");
  await provider.create("AclAuthMethod", { ...jwtMethod, name: "lost" });

  async function createLosingReply(type: string, inputs: Record<string, unknown>) {
    await using proxy = await startProxy(agent);
    proxy.breakNext(/^PUT /, "cut");
    await using viaProxy = await Provider.start("nomad", settingsFor("nomad", proxy));
    return await viaProxy.create(type, inputs);
  }

  test.each([
    ["AclToken", { name: "lost", type: "client", policies: ["lost"], expirationTtl: "1h" }],
    ["AclBindingRule", { authMethod: "lost", bindType: "policy", bindName: "lost" }],
  ])("makes one %s, and does not take an older twin for it", async (type, inputs) => {
    const twin = await provider.create(type, inputs);
    const made = await createLosingReply(type, inputs);
    expect((await provider.list(type, { prefix: "lost" })).map(({ id }) => id)).toEqual([twin.id, made.id].sort());
  });

  test("finds its role, but never adopts one that had the name before", async () => {
    const role = await createLosingReply("AclRole", { name: "lost", policies: [{ name: "lost" }] });
    expect(await fetchStored(agent, "/v1/acl/role/name/lost")).toMatchObject({ ID: role.id });
    await expect(createLosingReply("AclRole", role.inputs)).rejects.toThrow("already has");
  });
});

describe("a create that finds its twin from an earlier run", async () => {
  const role = await putRole(agent, "twin");
  await provider.create("AclAuthMethod", { ...jwtMethod, name: "twin" });
  const token = { name: "twin", type: "client", policies: ["a", "b"], roles: [{ id: role }] };
  const rule = { authMethod: "twin", selector: "a in list.groups", bindType: "role", bindName: "twin" };
  const listings = /^\/v1\/acl\/(tokens|binding-rules)(?!.*per_page)/;

  test.each([
    ["AclToken", token, [{ name: "other" }, { policies: ["a"] }, { roles: [] }, { global: true }], "token"],
    ["AclBindingRule", rule, [{ selector: "" }, { bindType: "policy" }, { bindName: "other" }], "binding-rule"],
  ])("warns with the ID of that %s, from one listing", async (type, inputs, differences, command) => {
    const stray = await provider.create(type, inputs);
    await using proxy = await startProxy(agent);
    await using next = await Provider.start("nomad", settingsFor("nomad", proxy));
    const others = await Promise.all(differences.map((difference) => next.create(type, { ...inputs, ...difference })));
    expect(others.map((other) => other.logged("warning")).join("")).toBe("");
    expect((await next.create(type, inputs)).logged("warning")).toContain(`nomad acl ${command} delete ${stray.id}`);

    // Neither the one that is gone nor the one that this run made is worth a word.
    await stray.destroy();
    expect((await next.create(type, inputs)).logged("warning")).toBe("");
    expect(proxy.requests.filter(({ url }) => listings.test(url))).toHaveLength(1);
  });

  test("goes on when the listing is refused", async () => {
    await using proxy = await startProxy(agent);
    proxy.fault = ({ url }) => (listings.test(url) ? { status: 403, body: "Permission denied" } : undefined);
    await using refused = await Provider.start("nomad", settingsFor("nomad", proxy));
    const { id } = await refused.create("AclToken", { ...token, name: "unlisted" });
    expect(await fetchStored(agent, `/v1/acl/token/${id}`)).toMatchObject({ Name: "unlisted" });
  });
});

test("a JWT logs the provider in through a method and a rule that it made, with that role's rights", async () => {
  await putRole(agent, "readers");
  const config = { ...jwtMethod.config, boundAudiences: ["nomad"], claimMappings: { team: "team" } };
  await provider.create("AclAuthMethod", { ...jwtMethod, name: "ci", config });
  await provider.create("AclBindingRule", { authMethod: "ci", bindType: "role", bindName: "${value.team}" });
  const logIn = (aud: string) => {
    const now = Math.floor(Date.now() / 1000);
    const claims = { aud, team: "readers", nbf: now, exp: now + 600 };
    const text = [{ alg: "RS256" }, claims]
      .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
      .join(".");
    const loginToken = `${text}.${createSign("sha256").update(text).sign(privateKey, "base64url")}`;
    return Provider.start("nomad", { address: agent.address, authJwt: { authMethod: "ci", loginToken } });
  };

  await using reader = await logIn("nomad");
  expect(await reader.invoke("getNamespace", { name: "default" })).toMatchObject({ id: "default" });
  await expect(reader.create("Namespace", { name: "mine" })).rejects.toThrow("403");
  await using stranger = await logIn("other");
  await expect(stranger.invoke("getNamespaces")).rejects.toThrow(/401.*audience/);
});

test("a token that is not even a UUID is named as the cause", async () => {
  await using mistyped = await Provider.start("nomad", settingsFor("nomad", agent, agent.token.slice(1)));
  await expect(mistyped.create("AclPolicy", { rulesHcl: 'node { policy = "read" }' })).rejects.toThrow(
    "secretId or NOMAD_TOKEN",
  );
  await expect(mistyped.invoke("getAclToken", { accessorId: "self" })).rejects.toThrow("secretId or NOMAD_TOKEN");
  await expect(mistyped.invoke("getNamespaces")).rejects.toThrow("secretId or NOMAD_TOKEN");
});

test("the default method can be renamed, though only one can be the default", async () => {
  const method = await provider.create("AclAuthMethod", { ...jwtMethod, name: "first", default: true });
  await method.up({ ...jwtMethod, name: "second", default: true });
  expect(await fetchStored(agent, "/v1/acl/auth-method/first")).toBeUndefined();
  expect(await fetchStored(agent, "/v1/acl/auth-method/second")).toMatchObject({ Default: true });
});

test("a scheduler setting that the program leaves out is kept, and the state has all four flags", async () => {
  const url = "/v1/operator/scheduler/configuration";
  await agent.api("PUT", url, { RejectJobRegistration: true, PreemptionConfig: { SystemSchedulerEnabled: true } });
  const config = await provider.create("SchedulerConfig", { preemptionConfig: { batch_scheduler_enabled: true } });
  expect((await fetchStored(agent, url)).SchedulerConfig).toMatchObject({
    RejectJobRegistration: true,
    PreemptionConfig: { BatchSchedulerEnabled: true, SystemSchedulerEnabled: true },
  });
  expect(config.id).toBe("nomad-scheduler-configuration-global");
  expect(config.outputs.preemptionConfig).toEqual({
    batch_scheduler_enabled: true,
    service_scheduler_enabled: false,
    sysbatch_scheduler_enabled: false,
    system_scheduler_enabled: true,
  });

  await agent.api("PUT", url, { SchedulerAlgorithm: "spread" });
  await config.up({ memoryOversubscriptionEnabled: true });
  expect((await fetchStored(agent, url)).SchedulerConfig).toMatchObject({
    SchedulerAlgorithm: "spread",
    MemoryOversubscriptionEnabled: true,
    PreemptionConfig: { BatchSchedulerEnabled: false },
  });
});

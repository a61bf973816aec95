import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { useConsul } from "../../support/agents.ts";
import { secret, useProvider } from "../../support/driver.ts";
import { jwtIssuer, makeRole, makeToken } from "./support.ts";

const agent = await useConsul();
const provider = await useProvider("consul", agent);

const rules = 'operator = "read"';
const policy = await agent.api<{ ID: string }>("PUT", "/v1/acl/policy", {
  Name: "kiln",
  Description: "fires",
  Rules: rules,
  Datacenters: ["dc1"],
});
const rights = {
  Policies: [{ Name: "kiln" }],
  ServiceIdentities: [{ ServiceName: "till" }],
  NodeIdentities: [{ NodeName: "barge", Datacenter: "dc1" }],
};
const rightsResult = {
  policies: [{ id: policy.ID, name: "kiln" }],
  serviceIdentities: [{ serviceName: "till", datacenters: [] }],
  nodeIdentities: [{ nodeName: "barge", datacenter: "dc1" }],
  templatedPolicies: [],
};
const role = await makeRole(agent, "potter", { Description: "throws", ...rights });
const expiry = new Date(Date.now() + 3_600_000).toISOString();
const { AccessorID: accessorId, SecretID } = await makeToken(agent, {
  Description: "glazes",
  Local: true,
  ExpirationTime: expiry,
  Roles: [{ Name: "potter" }],
  ...rights,
});

test("getAclPolicy", async () => {
  expect(await provider.invoke("getAclPolicy", { name: "kiln" })).toEqual({
    id: policy.ID,
    name: "kiln",
    description: "fires",
    rules,
    datacenters: ["dc1"],
  });
});

test("getAclRole", async () => {
  expect(await provider.invoke("getAclRole", { name: "potter" })).toEqual({
    id: role.ID,
    name: "potter",
    description: "throws",
    ...rightsResult,
  });
});

test("getAclToken", async () => {
  expect(await provider.invoke("getAclToken", { accessorId })).toEqual({
    id: accessorId,
    accessorId,
    description: "glazes",
    local: true,
    expirationTime: `${expiry.slice(0, 19)}Z`,
    roles: [{ id: role.ID, name: "potter" }],
    ...rightsResult,
  });
});

test("getAclAuthMethod", async () => {
  const { config } = jwtIssuer();
  const method = { DisplayName: "CI", Description: "builds", MaxTokenTTL: "90s", TokenLocality: "global" };
  await agent.api("PUT", "/v1/acl/auth-method", { Name: "ci", Type: "jwt", Config: config, ...method });
  const { configJson, ...result } = await provider.invoke("getAclAuthMethod", { name: "ci" });
  expect(JSON.parse(String(configJson))).toEqual(config);
  expect(result).toEqual({
    id: "ci",
    name: "ci",
    type: "jwt",
    displayName: "CI",
    description: "builds",
    maxTokenTtl: "1m30s",
    tokenLocality: "global",
    config: {},
    namespaceRules: [],
  });
});

test("getAclTokenSecretId", async () => {
  expect(await provider.invokeMarked("getAclTokenSecretId", { accessorId })).toMatchObject({
    id: accessorId,
    secretId: secret(SecretID),
    encryptedSecretId: secret(""),
  });
});

test.each([
  ["getAclPolicy", { name: "absent" }],
  ["getAclRole", { name: "absent" }],
  ["getAclAuthMethod", { name: "absent" }],
  ["getAclToken", { accessorId: randomUUID() }],
  ["getAclTokenSecretId", { accessorId: randomUUID() }],
])("%s names what it cannot find", async (name, args) => {
  await expect(provider.invoke(name, args)).rejects.toThrow(new RegExp(`there is no .*${Object.values(args)[0]}`));
});

import { randomUUID } from "node:crypto";
import * as openpgp from "openpgp";
import { expect, onTestFinished, test, vi } from "vitest";
import { encryptFor } from "../../../src/consul/acl/pgp.ts";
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

const generateKey = (options: Partial<openpgp.GenerateKeyOptions>) =>
  openpgp.generateKey({ userIDs: [{ name: "Test" }], ...options, format: "object" });

async function decrypt(base64: unknown, decryptionKeys: openpgp.PrivateKey) {
  const message = await openpgp.readMessage({ binaryMessage: Buffer.from(String(base64), "base64") });
  return (await openpgp.decrypt({ message, decryptionKeys })).data;
}

test.each([
  { type: "rsa", rsaBits: 2048 },
  { type: "ecc", curve: "curve25519Legacy" },
  { type: "ecc", curve: "nistP256" },
] as const)("getAclTokenSecretId encrypts for a PGP key (%j)", async (options) => {
  const { publicKey, privateKey } = await generateKey(options);
  const base64 = Buffer.from(publicKey.write()).toString("base64");
  for (const pgpKey of [base64.replace(/.{76}/g, "$&\r\n"), publicKey.armor()]) {
    const result = await provider.invoke("getAclTokenSecretId", { accessorId, pgpKey });
    expect(result.secretId).toBe("");
    expect(await decrypt(result.encryptedSecretId, privateKey)).toBe(SecretID);
  }
});

test.each(["bm90IGEga2V5", "?", "-----BEGIN PGP PUBLIC KEY BLOCK-----"])("%j is no PGP key", async (pgpKey) => {
  await expect(provider.invoke("getAclTokenSecretId", { accessorId, pgpKey })).rejects.toThrow(
    "not a usable PGP public key",
  );
});

test("a Keybase user's key is fetched", async () => {
  const { publicKey, privateKey } = await generateKey({});
  const known = "https://keybase.io/potter/pgp_keys.asc";
  vi.stubGlobal("fetch", async (url: string) => new Response(publicKey.armor(), { status: url === known ? 200 : 404 }));
  onTestFinished(() => void vi.unstubAllGlobals());
  const { signal } = new AbortController();
  expect(await decrypt(await encryptFor("keybase:potter", "glaze", signal), privateKey)).toBe("glaze");
  await expect(encryptFor("keybase:nobody", "glaze", signal)).rejects.toThrow("nobody from Keybase: it answered 404");
});

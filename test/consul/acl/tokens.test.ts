import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { useConsul } from "../../support/agents.ts";
import { inClear, Provider, secret, settingsFor, useProvider } from "../../support/driver.ts";
import { type Token, tokenWith } from "./support.ts";

const agent = await useConsul();
const provider = await useProvider("consul", agent);
const secretOf = async (id: string) => (await agent.api<Token>("GET", `/v1/acl/token/${id}`)).SecretID;
const ownerOf = async (secretId: string) => {
  const response = await agent.fetch("GET", "/v1/acl/token/self", undefined, secretId);
  return response.ok ? ((await response.json()) as Token).AccessorID : undefined;
};

test("a token's secret is in the state only while the program asks for it", async () => {
  const token = await provider.create("AclToken", {});
  const secretId = await secretOf(token.id);
  await token.refresh();
  expect(JSON.stringify([token.saved, (await provider.import("AclToken", token.id)).saved])).not.toContain(secretId);

  expect((await token.up({ exposeSecretId: true })).op).toBe("update");
  expect(await token.refresh()).toEqual([]);
  expect(token.outputs.secretId).toBe(secretId);
  expect(inClear(token.saved)).not.toContain(secretId);
  expect((await token.preview({ exposeSecretId: true })).op).toBe("same");
  expect((await token.preview({ exposeSecretId: true, description: "v2" })).outputs.secretId).toEqual(secret(secretId));

  expect((await token.up({})).op).toBe("update");
  expect(JSON.stringify(token.saved)).not.toContain(secretId);
});

test("a given secret authenticates, and another replaces the token", async () => {
  const [first, second] = [randomUUID(), randomUUID()];
  const token = await provider.create("AclToken", { secretId: secret(`${first}\n`) });
  expect(await ownerOf(first)).toBe(token.id);
  expect(await token.refresh()).toEqual([]);
  expect((await token.up({ secretId: first, description: "v2" })).changes).toEqual({ description: "update" });

  expect(await token.up({ secretId: second })).toMatchObject({ op: "replace", deleteFirst: false });
  expect([await ownerOf(first), await ownerOf(second)]).toEqual([undefined, token.id]);
  expect(inClear(token.saved)).not.toContain(second);
});

test("a token that was made again by hand with another secret is noticed", async () => {
  const inputs = { accessorId: randomUUID(), secretId: randomUUID() };
  const token = await provider.create("AclToken", inputs);
  await agent.api("DELETE", `/v1/acl/token/${token.id}`);
  await agent.api("PUT", "/v1/acl/token", { AccessorID: token.id });
  expect(await token.refresh()).toEqual(["secretId"]);
  await token.up(inputs);
  expect(await ownerOf(inputs.secretId)).toBe(token.id);
});

test("giving the secret that a token has, or no longer giving it, keeps the token", async () => {
  const token = await provider.create("AclToken", {});
  expect((await token.preview({ secretId: randomUUID() })).op).toBe("replace");
  const secretId = await secretOf(token.id);
  expect((await token.up({ secretId })).op).toBe("update");
  expect((await token.up({})).op).toBe("update");
  expect(JSON.stringify(token.saved)).not.toContain(secretId);
  expect(await ownerOf(secretId)).toBe(token.id);
});

test.each(["secretId", "accessorId"])("a replacement that keeps its %s deletes first", async (key) => {
  const fixed = { [key]: randomUUID() };
  const token = await provider.create("AclToken", fixed);
  expect(await token.up({ ...fixed, local: true })).toMatchObject({ op: "replace", deleteFirst: true });
  expect(await agent.api("GET", `/v1/acl/token/${token.id}`)).toMatchObject({ Local: true });
  await expect(provider.create("AclToken", fixed)).rejects.toThrow("already has");
});

test("the placeholder that a reader gets is never taken for a secret", async () => {
  const token = await provider.create("AclToken", { exposeSecretId: true });
  const { SecretID } = await tokenWith(agent, "reader", 'acl = "read"');
  await using reader = await Provider.start("consul", settingsFor("consul", agent, SecretID));
  token.provider = reader;
  expect(await token.refresh()).toEqual([]);
  expect(token.outputs.secretId).toBe(await secretOf(token.id));
  await expect(reader.invoke("getAclTokenSecretId", { accessorId: token.id })).rejects.toThrow("needs acl:write");
});

test("a token whose expiry the state holds without fractions can be updated", async () => {
  const second = new Date(Date.now() + 3_600_000).toISOString().slice(0, 19);
  const token = await provider.create("AclToken", { expirationTime: `${second}.250Z` });
  expect((await token.up({ expirationTime: `${second}Z`, description: "v2" })).op).toBe("update");
});

test("a secret that is no UUID is refused without being shown", async () => {
  await expect(provider.create("AclToken", { secretId: "hunter2" })).rejects.toThrow(/^secretId must be a UUID$/);
});

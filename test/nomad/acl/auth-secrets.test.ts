import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stopAfterAll, useNomad } from "../../support/agents.ts";
import { makeCertificates } from "../../support/certificates.ts";
import { inClear, useProvider } from "../../support/driver.ts";
import { fetchStored } from "../../support/lifecycle.ts";
import { startProxy } from "../../support/proxy.ts";
import { rsaKeys } from "../support/fixtures.ts";

const agent = await useNomad({ client: false });
const proxy = await stopAfterAll(startProxy(agent));
const written = () => proxy.requests.map(({ body }) => body.toString()).filter(Boolean);
const provider = await useProvider("nomad", proxy);
const { privateKey } = rsaKeys();
const { certFile, directory } = await stopAfterAll(makeCertificates());

const method = (name: string, config: object, maxTokenTtl = "1h") => ({
  name,
  type: "OIDC",
  tokenLocality: "local",
  maxTokenTtl,
  config: { oidcDiscoveryUrl: agent.address, oidcClientId: "nomad", allowedRedirectUris: [agent.address], ...config },
});
const withSecret = { oidcClientSecret: "made-up-secret" };
const signedBy = (key: object) => ({ oidcClientAssertion: { keySource: "private_key", privateKey: key } });
const withKey = signedBy({ pemKey: privateKey, keyId: "k1", keyIdHeader: "kid" });

test.each([
  ["client-secret", withSecret, "made-up-secret"],
  ["private-key", withKey, privateKey.split("\n")[1] ?? ""],
])("the server's defaults are no drift, and an update sends the real %s", async (name, config, secret) => {
  const sso = await provider.create("AclAuthMethod", method(name, config));
  expect(await sso.refresh()).toEqual([]);
  expect((await sso.preview(method(name, config))).op).toBe("same");
  await sso.up(method(name, config, "2h"));
  expect(written().at(-1)).toContain(secret);
  expect(JSON.stringify([written(), sso.saved])).not.toContain("redacted");
  expect(inClear(sso.saved)).not.toContain(secret);

  const imported = await provider.import("AclAuthMethod", name);
  expect(JSON.stringify(imported.saved)).not.toContain("redacted");
  expect((await imported.preview(imported.inputs)).op).toBe("same");
  expect((await imported.up(method(name, config, "2h"))).op).toBe("update");
  expect(written().at(-1)).toContain(secret);
});

test.each([
  [
    "oidcClientSecret",
    (Wo: string, WoVersion: number) => ({ oidcClientSecretWo: Wo, oidcClientSecretWoVersion: WoVersion }),
  ],
  [
    "pemKey",
    (Wo: string, WoVersion: number) =>
      signedBy({ pemKeyWo: Wo, pemKeyWoVersion: WoVersion, keyId: "k1", keyIdHeader: "kid" }),
  ],
])("a write-only %s goes with every write, is in no output, and changes with its version", async (name, config) => {
  const [first, second] = [privateKey, rsaKeys().privateKey];
  const line = (key: string) => key.split("\n")[2];
  const sso = await provider.create("AclAuthMethod", method(name, config(first, 1)));
  expect(await sso.refresh()).toEqual([]);
  await sso.up(method(name, config(first, 1), "2h"));
  expect(written().at(-1)).toContain(line(first));
  expect(JSON.stringify(sso.outputs)).not.toContain(line(first));
  expect(inClear(sso.saved)).not.toContain(line(first));

  expect((await sso.preview(method(name, config(second, 1), "2h"))).op).toBe("same");
  await sso.up(method(name, config(second, 2), "2h"));
  expect(written().at(-1)).toContain(line(second));
  await expect(sso.up(method(name, config(second, undefined)))).rejects.toThrow("need each other");
});

test("an update after an import neither erases the secret nor writes the placeholder", async () => {
  await provider.create("AclAuthMethod", method("imported", withSecret));
  const imported = await provider.import("AclAuthMethod", "imported");
  await expect(imported.preview(method("imported", {}, "2h"))).rejects.toThrow("would erase it");
  await expect(imported.up(method("imported", {}, "2h"))).rejects.toThrow("would erase it");
  await expect(imported.up(method("imported", { oidcClientSecret: "redacted" }, "2h"))).rejects.toThrow("placeholder");
  const ignoring = { ignoreChanges: ["config.oidcClientSecret"] };
  await expect(imported.up(method("imported", withSecret, "2h"), ignoring)).rejects.toThrow("would erase it");
  const stored = () => fetchStored(agent, "/v1/acl/auth-method/imported");
  expect(await stored()).toMatchObject({ MaxTokenTTL: "1h0m0s", Config: { OIDCClientSecret: "redacted" } });

  await imported.up(method("imported", { oidcClientSecret: "" }, "2h"));
  expect(await stored()).toMatchObject({ MaxTokenTTL: "2h0m0s", Config: { OIDCClientSecret: "" } });
});

test("a secret that was removed by hand is drift", async () => {
  const sso = await provider.create("AclAuthMethod", method("emptied", withSecret));
  const stored = await agent.api("GET", "/v1/acl/auth-method/emptied");
  await agent.api("PUT", "/v1/acl/auth-method", { ...stored, Config: { ...stored.Config, OIDCClientSecret: "" } });
  expect(await sso.refresh()).toEqual(["config.oidcClientSecret"]);
});

test("the key and its certificate can be given as files or as text", async () => {
  const [pemKeyFile, pemCert] = [join(directory, "assertion.pem"), await readFile(certFile, "utf8")];
  await writeFile(pemKeyFile, privateKey);
  const storedKey = async () =>
    (await fetchStored(agent, "/v1/acl/auth-method/signed")).Config.OIDCClientAssertion.PrivateKey;

  const sso = await provider.create("AclAuthMethod", method("signed", signedBy({ pemKeyFile, pemCertFile: certFile })));
  expect(await storedKey()).toMatchObject({ PemKeyFile: pemKeyFile, PemCertFile: certFile, KeyIDHeader: "x5t#S256" });
  expect(await sso.refresh()).toEqual([]);
  await sso.up(method("signed", signedBy({ pemKey: privateKey, pemCert, keyIdHeader: "x5t" })));
  expect(await storedKey()).toMatchObject({ PemKeyFile: "", PemKey: "redacted", PemCert: pemCert, KeyIDHeader: "x5t" });
  expect(await sso.refresh()).toEqual([]);
});

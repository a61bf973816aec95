import * as openpgp from "openpgp";
import { expect, test } from "vitest";
import { encryptFor } from "../../../src/consul/acl/pgp.ts";
import { Endpoint } from "../../../src/http/endpoint.ts";
import { useConsul } from "../../support/agents.ts";
import { useProvider } from "../../support/driver.ts";
import { startProxy } from "../../support/proxy.ts";
import { makeToken } from "./support.ts";

const agent = await useConsul();
const provider = await useProvider("consul", agent);
const { AccessorID: accessorId, SecretID } = await makeToken(agent);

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
  { type: "curve25519" },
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

test("a Keybase user's key is fetched, through the environment's proxy", async () => {
  const { publicKey, privateKey } = await generateKey({});
  await using proxy = await startProxy({ address: "" });
  const known = "http://keybase.invalid/potter/pgp_keys.asc";
  proxy.fault = ({ url }) => ({ status: url === known ? 200 : 404, body: publicKey.armor() });
  const keybase = new Endpoint("Keybase", { address: "keybase.invalid" }, { HTTP_PROXY: proxy.address });
  const encrypt = (user: string) => encryptFor(`keybase:${user}`, "glaze", keybase, AbortSignal.any([]));
  expect(await decrypt(await encrypt("potter"), privateKey)).toBe("glaze");
  await expect(encrypt("nobody")).rejects.toThrow("nobody from Keybase: it answered 404");
});

test("an expired key is refused", async () => {
  const { publicKey } = await generateKey({ date: new Date(2020, 0), keyExpirationTime: 60 });
  const encrypting = provider.invoke("getAclTokenSecretId", { accessorId, pgpKey: publicKey.armor() });
  await expect(encrypting).rejects.toThrow("expired");
});

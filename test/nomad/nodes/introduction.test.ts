import { createPublicKey, verify } from "node:crypto";
import { expect, test } from "vitest";
import { useNomad } from "../../support/agents.ts";
import { inClear, useProvider } from "../../support/driver.ts";

const agent = await useNomad({ client: false });
const provider = await useProvider("nomad", agent);

test("an introduction token is signed by Nomad for the node, is secret, and lasts until an input changes", async () => {
  const inputs = { nodeName: "worker-1", nodePool: "gpu", ttl: "10m" };
  const token = await provider.create("NodeIntroductionToken", inputs);
  const jwt = String(token.outputs.jwt);
  const [header, payload, signature] = jwt.split(".");
  const [key] = (await agent.api<{ keys: JsonWebKey[] }>("GET", "/.well-known/jwks.json")).keys;
  const publicKey = createPublicKey({ key, format: "jwk" });
  expect(verify("sha256", Buffer.from(`${header}.${payload}`), publicKey, Buffer.from(signature, "base64url"))).toBe(
    true,
  );
  const claims = JSON.parse(Buffer.from(payload, "base64url").toString());
  expect(claims).toMatchObject({ nomad_node_name: "worker-1", nomad_node_pool: "gpu", exp: claims.iat + 600 });
  expect(Date.parse(String(token.outputs.expirationTime))).toBe(claims.exp * 1000);
  expect(inClear(token.saved)).not.toContain(signature);

  expect(await token.refresh()).toEqual([]);
  expect((await token.up(inputs)).op).toBe("same");
  expect(token.outputs.jwt).toBe(jwt);
  expect((await token.up({})).op).toBe("replace");
  expect(token.outputs.jwt).not.toBe(jwt);
  await expect(provider.import("NodeIntroductionToken", token.id)).rejects.toThrow("none can be imported");
});

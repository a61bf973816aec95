import { createPublicKey, type JsonWebKey } from "node:crypto";
import { fromApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { defineFunction } from "../define.ts";

const key = {
  keyId: f.string("The key's ID.").api("kid"),
  keyType: f.string("`RSA` or `OKP`.").api("kty"),
  keyUse: f.string("What it is for: `sig`.").api("use"),
  algorithm: f.string("Its signing algorithm.").api("alg"),
  modulus: f.string("The modulus of an RSA key.").api("n"),
  exponent: f.string("The exponent of an RSA key.").api("e"),
  curve: f.string("The curve of an OKP key.").api("crv"),
  x: f.string("The public part of an OKP key.").api("x"),
};

const toPem = (key: JsonWebKey) => createPublicKey({ key, format: "jwk" }).export({ type: "spki", format: "pem" });

export const getJwks = defineFunction({
  name: "getJwks",
  description: "Reads the public keys that verify workload identities.",
  example: {},
  inputs: {},
  outputs: { keys: f.objectList("The keys, as in a JWK set.", key), pemKeys: f.stringList("The same keys, as PEM.") },

  async call(_, { client }) {
    const { keys } = await client.get<{ keys: JsonWebKey[] | null }>("/.well-known/jwks.json");
    if (!keys?.length) throw new Error("Nomad has no signing keys yet");
    return { keys: keys.map((jwk) => fromApi(key, jwk)), pemKeys: keys.map((jwk) => toPem(jwk).toString()) };
  },
});

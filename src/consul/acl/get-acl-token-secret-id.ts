import { Endpoint } from "../../http/endpoint.ts";
import * as f from "../../model/fields.ts";
import { defineFunction } from "../define.ts";
import { getToken } from "./lookups.ts";
import { scopeFilters } from "./objects.ts";
import { secretOf } from "./tokens.ts";

export const getAclTokenSecretId = defineFunction({
  name: "getAclTokenSecretId",
  description: "Reads the secret of an ACL token, which needs `acl:write`.",
  example: { accessorId: "7c1d52b4-9e0a-4f36-8b21-5a3e6d90c7f8" },
  inputs: {
    accessorId: f.string("The token's public ID.").required(),
    pgpKey: f.string("A PGP public key to encrypt the secret for: in base64, ASCII-armoured, or `keybase:<user>`."),
    ...scopeFilters,
  },
  outputs: {
    secretId: f.string("The secret. Empty when `pgpKey` is given.").secret(),
    encryptedSecretId: f.string("The secret as a PGP message in base64. Empty unless `pgpKey` is given.").secret(),
  },

  async call(inputs, { client, hide, signal }) {
    const { accessorId: id, pgpKey } = inputs;
    const secretId = secretOf(await getToken(client, inputs));
    if (!secretId) throw new Error("the provider's token needs acl:write to read the secret of another.");
    hide(secretId);
    if (!pgpKey) return { id, secretId };
    const { encryptFor } = await import("./pgp.ts");
    const keybase = new Endpoint("Keybase", { address: "https://keybase.io" }, client.connection.environment);
    return { id, encryptedSecretId: await encryptFor(pgpKey, secretId, keybase, signal) };
  },
});

import { ignoring } from "../../http/errors.ts";
import { fromApi, toApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { isZero } from "../../model/value.ts";
import type { NomadClient } from "../client.ts";
import { createOnce, isSatisfied } from "../creation.ts";
import { defineResource } from "../define.ts";
import { type ApiToken, accessorId, hasExpired, isBootstrapToken, secretId, tokenTimes, tokenUrl } from "../tokens.ts";

const inputs = {
  name: f.name("The token's name, which need not be unique. It may be empty.").keepsZero(),
  type: f.string("Whether it may do what its policies allow, or anything.").required().oneOf("client", "management"),
  policies: f.stringSet("The names of its policies."),
  roles: f.objectSet("Its roles.", {
    id: f.string("The role's ID.").required(),
    name: f.string("The role's name, which Nomad fills in.").computed(),
  }),
  global: f.boolean("Makes it valid in every region.").default(false).replaces(),
  expirationTtl: f.duration("How long it lasts from its creation; zero is for ever.").default("0s").replaces(),
};

const outputs = { accessorId, secretId, ...tokenTimes };

const stateOf = (token: ApiToken) => ({ id: token.AccessorID, ...fromApi({ ...inputs, ...outputs }, token) });

/** Only a read gives the names of the roles. In a region that lags behind, the next refresh fills them in. */
async function withRoleNames(client: NomadClient, written: ApiToken) {
  const read = isZero(written.Roles) ? undefined : await client.find<ApiToken>(tokenUrl(written.AccessorID));
  return stateOf(read?.ModifyIndex === written.ModifyIndex ? read : written);
}

export const aclToken = defineResource({
  name: "AclToken",
  description: "An ACL token. An update keeps its secret and its expiry.",
  example: { name: "ci", type: "client", policies: ["deploy"], expirationTtl: "12h" },
  importId: "<accessorId>",
  inputs,
  outputs,

  check: ({ type, policies, roles }) => [
    type === "client" && isZero(policies) && isZero(roles) && "a client token needs policies or roles",
    type === "management" && !(isZero(policies) && isZero(roles)) && "a management token takes no policies or roles",
  ],

  async create(token, { client, checkpoint }) {
    const created = await createOnce<ApiToken, ApiToken>(client, {
      path: "/v1/acl/token",
      body: toApi(inputs, token),
      listPath: "/v1/acl/tokens",
      async recognize({ AccessorID, Name }) {
        const found = Name === token.name ? await client.find<ApiToken>(tokenUrl(AccessorID)) : undefined;
        return found && isSatisfied(inputs, stateOf(found), token) ? found : undefined;
      },
    });
    checkpoint(stateOf(created));
    return withRoleNames(client, created);
  },
  async update(token, { id }, { client }) {
    // Nomad drops the expiry unless it is sent back, and fails on one that is not the token's own as it is now.
    const { ExpirationTTL, ExpirationTime } = await client.get<ApiToken>(tokenUrl(id));
    const body = { ...toApi(inputs, token), AccessorID: id, ExpirationTTL, ExpirationTime };
    return withRoleNames(client, await client.put<ApiToken>(tokenUrl(id), body));
  },
  async read({ id }, { client, log }) {
    const token = await client.find<ApiToken>(tokenUrl(id));
    if (!token) return undefined;
    if (hasExpired(token)) log.warn("The token has expired. Replace it to get a new one.");
    if (token.ExpirationTTL && !token.ExpirationTime) {
      log.warn("An earlier update made the token lose its expiry, so it is valid for ever. Replace it to restore one.");
    }
    return stateOf(token);
  },
  delete: ({ id }, { client }) => client.delete(tokenUrl(id)).catch(ignoring(/Cannot delete nonexistent tokens/i)),
  async list(_, { client }) {
    const tokens = await client.list<ApiToken>("/v1/acl/tokens");
    return tokens
      .filter((token) => !isBootstrapToken(token) && !hasExpired(token))
      .map(({ AccessorID, Name }) => ({ id: AccessorID, name: Name || AccessorID }));
  },
});

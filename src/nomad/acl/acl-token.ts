import { createOnce, createWithoutUniqueName } from "../../http/create.ts";
import { advising, ignoring } from "../../http/errors.ts";
import type { Query } from "../../http/path.ts";
import { fromApi, toApi } from "../../model/api.ts";
import type { Context } from "../../model/context.ts";
import type { Field, Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import { createTimeOf, isUuid } from "../../model/ownership.ts";
import { toApiOver } from "../../model/unmodelled.ts";
import { isZero } from "../../model/value.ts";
import type { NomadClient } from "../client/client.ts";
import { authorityOf, findReplicated, readBack } from "../client/replication.ts";
import { defineResource } from "../define.ts";
import { type ApiToken, accessorId, hasExpired, isBootstrapToken, secretId, tokenTimes, tokenUrl } from "./tokens.ts";

const CHOSEN_SINCE = "2.0.3";

const chosen = (field: Field<string>, other: string) =>
  field
    .describe(`${field.traits.description} A program may choose it for a client token, together with \`${other}\`.`)
    .validate((text) => (text === "" || isUuid(text.trim()) ? undefined : "must be a UUID"))
    .meaning((text) => text.trim())
    .convert({ toApi: (text) => text.trim() })
    .computed()
    .replaces();

const ids = { accessorId: chosen(accessorId, "secretId"), secretId: chosen(secretId, "accessorId") };

const fields = {
  name: f.name("The token's name, which need not be unique. It may be empty.").keepsZero(),
  type: f.string("Whether it may do what its policies allow, or anything.").required().oneOf("client", "management"),
  policies: f.stringSet("The names of its policies.").refersTo("AclPolicy", "name"),
  roles: f.objectSet("Its roles.", {
    id: f.string("The role's ID.").required().refersTo("AclRole", "id"),
    name: f.string("The role's name, which Nomad fills in.").computed(),
  }),
  global: f.boolean("Makes it valid in every region.").default(false).replaces(),
  expirationTtl: f.duration("How long it lasts from its creation; zero is for ever.").default("0s").replaces(),
};

const inputs = {
  ...fields,
  accessorId: ids.accessorId.addition().since(CHOSEN_SINCE),
  secretId: ids.secretId.addition().since(CHOSEN_SINCE),
};
const outputs = { ...ids, ...tokenTimes };

const stateOf = (token: ApiToken) => ({
  id: token.AccessorID,
  ...fromApi({ ...inputs, ...outputs }, token),
  createIndex: createTimeOf(token),
});

const TOKENS = "/v1/acl/tokens";

/** A global token belongs to the authoritative region. Another region may not have it yet. */
const homeOf = async (client: NomadClient, token: { global: boolean }) =>
  token.global ? authorityOf(client) : undefined;

/** Only a read gives the names of the roles. */
async function withRoleNames(client: NomadClient, written: ApiToken, query: Query | undefined) {
  const url = tokenUrl(written.AccessorID);
  const read = isZero(written.Roles) ? undefined : await client.find<ApiToken>(url, { query });
  return stateOf(read?.ModifyIndex === written.ModifyIndex ? read : written);
}

const traitsOf = ({ name, type, global, policies = [], roles = [] }: Values<typeof fields>) => [
  // Each run generates another suffix.
  name.replace(/-[\da-f]{7}$/, ""),
  type,
  global,
  policies.toSorted(),
  roles.map(({ id }) => id).sort(),
];

async function listTokens(client: NomadClient, query: Query | undefined) {
  const tokens = (await client.list<ApiToken>(TOKENS, { query })).filter((token) => !hasExpired(token));
  return tokens.map((token) => ({ id: token.AccessorID, name: token.Name, traits: traitsOf(fromApi(fields, token)) }));
}

/** Nomad 1.11.3 takes a chosen accessor ID and secret as an update of a token that it does not have. */
async function upload(token: Values<typeof inputs>, query: Query | undefined, { client }: Context<NomadClient>) {
  const body = toApi(inputs, token);
  const written = await client
    .put<ApiToken>(tokenUrl(String(body.AccessorID)), body, { query })
    .catch(advising(`accessorId and secretId need Nomad ${CHOSEN_SINCE} or newer.`, /cannot find token/));
  return withRoleNames(client, written, query);
}

export const aclToken = defineResource({
  name: "AclToken",
  description: "An ACL token. An update keeps its secret and its expiry.",
  example: { name: "ci", type: "client", policies: ["deploy"], expirationTtl: "12h" },
  importId: "<accessorId>",
  inputs,
  outputs,

  check: ({ type, policies, roles, accessorId, secretId }) => [
    !accessorId !== !secretId && "accessorId and secretId need each other",
    type === "management" && Boolean(accessorId) && "only a client token can have a chosen accessorId",
    type === "client" && isZero(policies) && isZero(roles) && "a client token needs policies or roles",
    type === "management" && !(isZero(policies) && isZero(roles)) && "a management token takes no policies or roles",
  ],

  trim: ({ accessorId, secretId, ...token }) => token,
  // Two tokens cannot have one accessor ID or one secret.
  diff({ accessorId, secretId }, old, { changes, declared }) {
    const keepsOne = accessorId?.trim() === old.id || secretId?.trim() === old.secretId;
    return { changes, deleteFirst: (Boolean(declared?.accessorId) && keepsOne) || undefined };
  },
  identity: {
    holdsData: true,
    async find(token, { client }) {
      const id = token.accessorId?.trim();
      const live = id && (await client.find<ApiToken>(tokenUrl(id), { query: await homeOf(client, token) }));
      return live ? stateOf(live) : undefined;
    },
  },

  async create(token, context) {
    const { client, checkpoint } = context;
    const query = await homeOf(client, token);
    if (token.accessorId) return upload(token, query, context);
    const find = (id: string) => client.find<ApiToken>(tokenUrl(id), { query });
    const duplicates = {
      scope: `tokens of ${query?.region ?? client.region}`,
      list: () => listTokens(client, query),
      traits: traitsOf(token),
      name: token.name,
      stray: { deleteCommand: "nomad acl token delete", exists: find },
    };
    const request = { path: "/v1/acl/token", body: toApi(inputs, token), query };
    const { id = "", ...made } = await createWithoutUniqueName(context, duplicates, (lookUp) =>
      createOnce<ApiToken, { id?: string }>(client, { ...request, lookUp, stateOf }),
    );
    checkpoint({ id, ...made });
    if (query) await readBack(context, fields, tokenUrl(id), token);
    // Only a read gives the names of the roles, and the secret if the reply was lost.
    if (isZero(made) || !isZero(token.roles)) return stateOf(await client.get<ApiToken>(tokenUrl(id), { query }));
  },
  async update(token, { id }, { client }) {
    const query = await homeOf(client, token);
    const live = await client.get<ApiToken>(tokenUrl(id), { query });
    // Nomad 1.11.3 drops the expiry unless it is sent back, and fails on any expiry but the token's present one.
    const { ExpirationTTL, ExpirationTime } = live;
    const body = { ...toApiOver(fields, token, live, /^SecretID$/), AccessorID: id, ExpirationTTL, ExpirationTime };
    return withRoleNames(client, await client.put<ApiToken>(tokenUrl(id), body, { query }), query);
  },
  async read({ id, global }, { client, log }) {
    const url = tokenUrl(id);
    const token = await (global ? findReplicated<ApiToken>(client, url) : client.find<ApiToken>(url));
    if (!token) return undefined;
    if (hasExpired(token)) log.warn("The token has expired. Replace it to get a new one.");
    if (token.ExpirationTTL && !token.ExpirationTime) {
      log.warn("An earlier update made the token lose its expiry, so it is valid for ever. Replace it to restore one.");
    }
    return stateOf(token);
  },
  async delete(token, { client }) {
    const query = await homeOf(client, token);
    await client.delete(tokenUrl(token.id), { query }).catch(ignoring(/Cannot delete nonexistent tokens/i));
  },
  async list(_, { client }) {
    const tokens = await client.list<ApiToken>(TOKENS);
    return tokens
      .filter((token) => !isBootstrapToken(token) && !hasExpired(token))
      .map(({ AccessorID, Name }) => ({ id: AccessorID, name: Name || AccessorID }));
  },
});

import { randomUUID } from "node:crypto";
import { importAdvice, namingObstacle } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import { fromApi, toApi } from "../../model/api.ts";
import type { Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import type { Bag } from "../../model/value.ts";
import type { ConsulClient } from "../client/client.ts";
import { namespace, partition } from "../client/scope.ts";
import { defineResource } from "../define.ts";
import { earlierTokens, warnOfTwin } from "./creation.ts";
import {
  type ApiToken,
  atAgent,
  findLocalToken,
  findToken,
  policyLinks,
  putToken,
  roleLinks,
  tokenHolder,
} from "./holders.ts";
import { identities } from "./identities.ts";
import { agrees, deleteObject, idIn, isBuiltIn, listScoped, parseScopedId, scopedId, scopeFilters } from "./objects.ts";
import { linkField, ownLinks } from "./own-links.ts";
import { isBootstrapToken, secretOf, tokenWithSecret, uuid } from "./tokens.ts";

const fields = {
  accessorId: uuid("The token's public ID. A random UUID when left out.").computed().replaces(),
  description: f.string("What the token is for."),
  local: f.boolean("Keeps the token in the agent's datacenter instead of replicating it.").replaces(),
  expirationTime: f.instant("When the token ends, as an RFC 3339 time.").replaces(),
  ...identities,
};
const secretId = uuid("The token's secret, a UUID. It is in the state only when given here, or with `exposeSecretId`.")
  .secret()
  .replaces()
  .whenGiven();
const inputs = {
  ...fields,
  policies: linkField("The names of its policies."),
  roles: linkField("The names of its roles."),
  secretId: secretId.addition(),
  exposeSecretId: f.boolean("Puts the secret that Consul chose into the `secretId` output.").local().addition(),
  namespace,
  partition,
};
const links = ownLinks([
  ["policies", policyLinks],
  ["roles", roleLinks],
]);

function stateOf(token: ApiToken, wanted: { secretId?: string; exposeSecretId?: boolean }) {
  const exposed = (wanted.exposeSecretId || wanted.secretId) && secretOf(token);
  return { ...fromApi(fields, token), ...(exposed && { secretId: exposed }) };
}

const isAsKnown = (token: ApiToken, known: Partial<Values<typeof inputs>>) =>
  agrees(inputs, { ...fromApi(fields, token), ...links.spelled(token, known) }, known);

/** The newest token from before this run that has the same description, rights and lifetime. */
async function findTwin(consul: ConsulClient, wanted: Values<typeof inputs>): Promise<ApiToken | undefined> {
  const whole = { ...wanted, policies: wanted.policies ?? [], roles: wanted.roles ?? [] };
  const namesakes = (await earlierTokens(consul)).get(wanted.description ?? "");
  return namesakes?.find((other) => isAsKnown(other, whole));
}

/** Tokens that Consul makes from its agents' configuration. */
const CONFIGURED = ["Master Token", "Initial Management Token"];

export const aclToken = defineResource({
  name: "AclToken",
  description: "An ACL token. Its secret stays out of the state unless the program gives it or asks for it.",
  example: { description: "The shop's deployments", policies: ["shop-read"] },
  importId: scopedId("<accessor ID>"),
  inputs,
  filters: scopeFilters,
  parseId: parseScopedId,

  async diff(token, old, { client, changes, declared }) {
    const secret = token.secretId?.trim();
    const hasSecret = async (secret: string) => {
      if (old.secretId) return old.secretId.trim() === secret;
      const consul = old.local ? atAgent(client) : await client.inPrimary();
      return (await tokenWithSecret(consul, secret))?.AccessorID === old.id;
    };
    // Giving the secret that the token already has, or no longer giving it, changes only the state.
    const keepsSecret = !secret || (await hasSecret(secret));
    const keepsAccessor = declared?.accessorId && token.accessorId?.trim() === old.id;
    return {
      changes: changes.map((change) =>
        change.path[0] === "secretId" ? { ...change, replaces: !keepsSecret } : change,
      ),
      deleteFirst: Boolean(keepsAccessor || (secret && keepsSecret)),
    };
  },
  preview: async (token, old) => (token.exposeSecretId && !token.secretId ? { secretId: old?.secretId } : {}),

  async create(token, { client, log }) {
    const consul = client.in(token);
    // With an ID of our own choosing, a lost reply can be looked up.
    const id = token.accessorId?.trim() || randomUUID();
    const lookUp = () => (token.local ? findLocalToken : findToken)(consul, id);
    if (token.accessorId && (await lookUp())) {
      throw new Error(`a token with this accessor ID already exists. ${importAdvice(idIn(token, id))}`);
    }
    const { datacenter } = consul.scope;
    const home = token.local && datacenter && (await atAgent(consul).datacenter());
    if (home && home !== datacenter)
      log.warn(`Consul makes a local token in the agent's datacenter, ${home}, not in ${datacenter}.`);

    const body = await links.added(consul, toApi({ ...fields, secretId }, { ...token, accessorId: id }), token);
    const twin = token.accessorId || token.secretId ? undefined : await findTwin(atAgent(consul), token);
    const findHolder = async () => {
      const holder = await tokenWithSecret(atAgent(consul), token.secretId ?? "");
      return holder && idIn(token, holder.AccessorID);
    };
    const created = await putToken(consul, "/v1/acl/token", body, { lookUp }).catch(
      namingObstacle(/SecretID is already in use/, findHolder),
    );
    if (twin) warnOfTwin(consul, "token", twin.AccessorID, log);
    return { id, ...stateOf(created, token) };
  },
  async update(token, { id }, context) {
    // Consul wants the expiry to the nanosecond, which the state may not have.
    const rewrite = ({ ExpirationTime }: Bag) => ({ ...toApi(fields, token), ExpirationTime });
    const live = await links.update(tokenHolder(context.client.in(token), id), token, context, rewrite);
    return stateOf({ ...live, AccessorID: id }, token);
  },
  async read(known, context) {
    const isExpected = (copy: ApiToken) => isAsKnown(copy, known);
    const consul = context.client.in(known);
    const token = await (known.local ? findLocalToken(consul, known.id) : findToken(consul, known.id, isExpected));
    return token && { id: token.AccessorID, ...stateOf(token, known), ...links.refreshed(token, known, context) };
  },
  delete: (old, { client }) => deleteObject(atAgent(client.in(old)), path`/v1/acl/token/${old.id}`),
  list: (filters, { client }) =>
    listScoped<ApiToken>(atAgent(client), "/v1/acl/tokens", filters, (token) => {
      const { AccessorID: id, Description = "", AuthMethod } = token;
      const isConsuls =
        !id || isBuiltIn(id) || AuthMethod || isBootstrapToken(token) || CONFIGURED.includes(Description);
      return !isConsuls && { id, name: Description || id };
    }),
});

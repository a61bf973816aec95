import { createOnce } from "../../http/create.ts";
import { path } from "../../http/path.ts";
import { fromApi, toApi } from "../../model/api.ts";
import { diff } from "../../model/diff.ts";
import type { Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import { createTimeOf } from "../../model/ownership.ts";
import { toApiOver } from "../../model/unmodelled.ts";
import type { Bag } from "../../model/value.ts";
import type { ConsulClient } from "../client/client.ts";
import type { Scope } from "../client/scope.ts";
import { namespace, partition } from "../client/scope.ts";
import { defineResource } from "../define.ts";
import {
  type ApiToken,
  atAgent,
  findLocalToken,
  findToken,
  policyLinks,
  retriesOf,
  roleLinks,
  tokenHolder,
} from "./holders.ts";
import { identities } from "./identities.ts";
import {
  agrees,
  deleteObject,
  importIdOf,
  isBuiltIn,
  listScoped,
  parseScopedId,
  scopedId,
  scopeFilters,
} from "./objects.ts";
import { linkField, ownLinks } from "./own-links.ts";
import { findStrays, newAccessorId } from "./strays.ts";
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
  policies: linkField("AclPolicy", "The names of its policies."),
  roles: linkField("AclRole", "The names of its roles."),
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
  return { ...fromApi(fields, token), ...(exposed && { secretId: exposed }), createIndex: createTimeOf(token) };
}

const isAsKnown = (token: ApiToken, known: Partial<Values<typeof inputs>>) =>
  agrees(inputs, { ...fromApi(fields, token), ...links.spelled(token, known) }, known);

/** Whether an update can make the token what the program asks for. */
const canBecome = (token: ApiToken, wanted: Values<typeof inputs>) =>
  !diff(fields, fromApi(fields, token), wanted).some(({ replaces }) => replaces);

/** Consul writes a local token only through an agent of its own datacenter. */
async function homeOf(client: ConsulClient, token: Scope & { local?: boolean }): Promise<ConsulClient> {
  const [home, here] = [client.scope.datacenter, token.local && (await atAgent(client).datacenter())];
  if (!home || !here || home === here) return client.in(token);
  throw new Error(
    `the token is local to ${home}, but the provider's agent is in ${here}. Set address to an agent in ${home}.`,
  );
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
  importIdOf,
  identity: {
    holdsData: true,
    owns: ({ accessorId }) => (accessorId ? `token ${accessorId.trim()}` : undefined),
    parts: links.names,
    regionOf: (_, client) => atAgent(client).datacenter(),
    async find(token, { client, urn }) {
      const consul = client.in(token);
      const { accessorId, secretId } = token;
      const found = (live?: ApiToken) => live && { id: live.AccessorID, ...stateOf(live, token) };
      if (accessorId) return found(await (token.local ? findLocalToken : findToken)(consul, accessorId.trim()));
      if (secretId) return found(await tokenWithSecret(atAgent(consul), secretId));
      const stray = found((await findStrays(consul, urn)).find((stray) => canBecome(stray, token)));
      return stray && { ...stray, isFree: true };
    },
  },

  async diff(token, old, { client, changes, declared }) {
    const secret = token.secretId?.trim();
    const hasSecret = async (secret: string) => {
      if (old.secretId) return old.secretId.trim() === secret;
      const consul = old.local ? atAgent(client) : await client.inPrimary();
      return (await tokenWithSecret(consul, secret))?.AccessorID === old.id;
    };
    // Adding the token's present secret to the program, or removing it, changes only the state.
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

  async create(token, { client, log, urn, checkpoint }) {
    const consul = client.in(token);
    const [asked, home] = [client.connection.defaults.datacenter, consul.scope.datacenter];
    if (token.local && asked && asked !== home) {
      log.warn(`Consul makes a local token in the agent's datacenter, ${home}, not in ${asked}.`);
    }
    const isChosen = token.accessorId || token.secretId;
    for (const { AccessorID } of isChosen ? [] : await findStrays(consul, urn)) {
      log.warn(
        `An interrupted run left a token for this resource. Remove it with \`consul acl token delete -id ${AccessorID}\`.`,
      );
    }

    const id = token.accessorId?.trim() || newAccessorId(urn);
    const lookUp = () => (token.local ? findLocalToken : findToken)(consul, id);
    const body = await links.added(consul, toApi({ ...fields, secretId }, { ...token, accessorId: id }), token);
    const created = await createOnce(consul, {
      path: "/v1/acl/token",
      body,
      lookUp,
      stateOf: (reply: ApiToken) => reply,
      taken: /ID is already in use/,
      ...(await retriesOf(consul, body)),
    });
    checkpoint({ id, ...stateOf(created, token) });
    // The second write marks the token as recorded, so that no later create adopts it (see strays.ts).
    if (!token.accessorId) await tokenHolder(consul, id).write(created);
  },
  async update(token, { id }, context) {
    // Consul wants the expiry to the nanosecond, which the state may not have.
    const rewrite = (live: Bag) => ({ ...toApiOver(fields, token, live), ExpirationTime: live.ExpirationTime });
    const live = await links.update(tokenHolder(await homeOf(context.client, token), id), token, context, rewrite);
    return stateOf({ ...live, AccessorID: id }, token);
  },
  async read(known, context) {
    const isExpected = (copy: ApiToken) => isAsKnown(copy, known);
    const consul = await homeOf(context.client, known);
    const token = await (known.local ? findLocalToken(consul, known.id) : findToken(consul, known.id, isExpected));
    return token && { id: token.AccessorID, ...stateOf(token, known), ...links.refreshed(token, known, context) };
  },
  delete: async (old, { client }) => deleteObject(atAgent(await homeOf(client, old)), path`/v1/acl/token/${old.id}`),
  list: (filters, { client }) =>
    listScoped<ApiToken>(atAgent(client), "/v1/acl/tokens", filters, (token) => {
      const { AccessorID: id, Description = "", AuthMethod } = token;
      const isConsuls =
        !id || isBuiltIn(id) || AuthMethod || isBootstrapToken(token) || CONFIGURED.includes(Description);
      return !isConsuls && { id, name: Description || id };
    }),
});

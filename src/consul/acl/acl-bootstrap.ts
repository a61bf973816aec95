import { randomUUID } from "node:crypto";
import { ApiError, ConnectionError, isRefusal } from "../../http/errors.ts";
import { isUnavailable } from "../../http/retry.ts";
import * as f from "../../model/fields.ts";
import type { ConsulClient } from "../client/client.ts";
import { defineResource } from "../define.ts";
import { type ApiToken, findToken } from "./holders.ts";
import { isBootstrapToken, secretOf, tokenWithSecret, uuid } from "./tokens.ts";

const id = "acl-bootstrap";
const NOT_READY = /legacy mode|No such policy with ID|ACL system is not (yet )?(ready|initialized)/i;
const LOST = "The request was not repeated, and Consul before 1.15 cannot give the token again.";
const NOT_CHOSEN =
  "The token does not have the secretId that the program gives, which counts only for a new bootstrap on Consul 1.15 or newer. The secretId output is the real one.";
const reset = (index = "<the reset index that Consul then reports>") =>
  `If you have the token, give it as secretId. If it is lost, write ${index} to the file acl-bootstrap-reset in the leader's data directory, and run ` +
  "`pulumi up` again.";

const stateOf = (token: ApiToken) => ({ id, accessorId: token.AccessorID, secretId: secretOf(token) });

/** A client for the whole cluster, because the bootstrap token is global and in the default namespace. */
const clusterOf = (client: ConsulClient) => client.at({});

function mayHaveLanded(error: unknown): boolean {
  if (error instanceof ConnectionError) return error.wasSent;
  return !(error instanceof ApiError) || isUnavailable(error);
}

export const aclBootstrap = defineResource({
  name: "AclBootstrap",
  description:
    "Makes the first management token of a new cluster. Its provider needs no token. Deleting it leaves the token.",
  addition: true,
  example: {},
  importId: "<accessor ID>",
  importing: { partOf: "the cluster itself" },
  inputs: {
    secretId: uuid("The token's secret. Consul 1.15 and newer let a program choose it, once.").secret().computed(),
  },
  outputs: { accessorId: f.string("The token's public ID.").stable() },
  parseId: (accessorId) => ({ id, accessorId }),

  diff(_, old, { changes, log }) {
    if (old.accessorId && changes.length > 0) log.warn(NOT_CHOSEN);
    return { changes: [] };
  },

  async write({ secretId }, { client, old, checkpoint, hide, log }) {
    if (old?.accessorId) return { secretId: old.secretId };
    const consul = clusterOf(client);
    const secret = old?.secretId || secretId?.trim() || randomUUID();
    hide(secret);
    const request = { token: "", once: `${LOST} ${reset()}`, retryWhile: { refusal: NOT_READY, seconds: Infinity } };
    const token = await consul
      .put<ApiToken>("/v1/acl/bootstrap", { BootstrapSecret: secret }, request)
      .catch(async (error) => {
        const isSpent = isRefusal(error, /no longer allowed|Invalid bootstrap reset index/);
        if (!isSpent && !mayHaveLanded(error)) throw error;
        // The secret is saved, so that the next run finds the token even if this one cannot.
        if (!isSpent) checkpoint({ id, secretId: secret });
        const landed = await tokenWithSecret(consul, secret).catch(() => undefined);
        if (landed) return landed;
        throw isSpent ? new Error(`${error.message}\n${reset(/reset index: (\d+)/.exec(error.text)?.[1])}`) : error;
      });
    if (secretId && !old && token.SecretID !== secret) log.warn(NOT_CHOSEN);
    return stateOf(token);
  },
  async read({ accessorId = "", secretId }, { client, log }) {
    const consul = clusterOf(client);
    const token = await (secretId
      ? tokenWithSecret(await consul.inPrimary(), secretId)
      : findToken(consul, accessorId));
    if (token && !secretOf(token)) throw new Error("the provider's token needs acl:write to read another's secret.");
    if (token) return stateOf(token);
    if (!accessorId || !secretId) return undefined;
    log.warn(
      "Consul no longer accepts the bootstrap token. It stays in the state, as a cluster bootstraps only once. For a new cluster, replace this resource.",
    );
    return {};
  },
  async delete({ accessorId }, { log }) {
    if (accessorId)
      log.info(`The token ${accessorId} stays valid, since the cluster may have no other management token.`);
  },
  async list(_, { client }) {
    const tokens = await clusterOf(client).list<ApiToken>("/v1/acl/tokens");
    return tokens.filter(isBootstrapToken).map(({ AccessorID }) => ({ id: AccessorID, name: "bootstrap" }));
  },
});

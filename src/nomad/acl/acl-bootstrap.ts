import { randomUUID } from "node:crypto";
import { ApiError, ignoring, isRefusal } from "../../http/errors.ts";
import { isUnavailable } from "../../http/retry.ts";
import * as f from "../../model/fields.ts";
import type { NomadClient } from "../client/client.ts";
import { defineResource } from "../define.ts";
import { type ApiToken, accessorId, isBootstrapToken, tokenUrl } from "./tokens.ts";

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const ALREADY_DONE = /bootstrap already done/;

const inputs = {
  secretId: f
    .string("The management token's secret, a UUID. One is generated when it is left out. It cannot be changed.")
    .secret()
    .computed()
    .meaning((text) => text.trim())
    .validate((text) => (text === "" || UUID.test(text.trim()) ? undefined : "must be a UUID in lower case")),
};

export const aclBootstrap = defineResource({
  name: "AclBootstrap",
  description:
    "Bootstraps the ACLs of a fresh cluster and gives its first management token. The provider needs no token for it. Deleting it leaves the token valid, so that nobody is locked out.",
  addition: true,
  example: {},
  importId: "<accessorId>",
  importing: { partOf: "the cluster itself" },
  inputs,
  outputs: { accessorId },

  preview: async ({ secretId }, old) => refuseNewSecret(secretId, old),
  async write({ secretId }, { client, old, checkpoint, hide }) {
    refuseNewSecret(secretId, old);
    if (old?.accessorId) return;
    const secret = secretId?.trim() || randomUUID();
    hide(secret);
    const lookUp = () => findBySecret(client, secret);
    const bootstrap = async () => {
      try {
        return await client.post<ApiToken>("/v1/acl/bootstrap", { BootstrapSecret: secret }, { token: "", lookUp });
      } catch (error) {
        // Unless Nomad refused the request, it may have accepted the secret, so the state must hold it.
        if (!(error instanceof ApiError) || isUnavailable(error)) checkpoint({ id: "unconfirmed", secretId: secret });
        throw isRefusal(error, ALREADY_DONE) ? new Error(`${error.message}. ${RECOVERY}`) : error;
      }
    };
    return stateOf((await lookUp()) ?? (await bootstrap()));
  },
  async read({ id, secretId }, { client, log }) {
    if (!secretId) {
      const token = await client.find<ApiToken>(tokenUrl(id));
      if (token && token.Type !== "management") throw new Error("it is not a management token");
      return token && stateOf(token);
    }
    const token = await findBySecret(client, secretId.trim());
    if (token) return stateOf(token);
    if (await awaitsBootstrap(client)) return undefined;
    log.warn(
      "Nomad no longer accepts the bootstrap token. It stays in the state, as the cluster is still bootstrapped.",
    );
    return {};
  },
  delete: async () => undefined,
  async list(_, { client }) {
    const tokens = await client.list<ApiToken>("/v1/acl/tokens");
    return tokens.filter(isBootstrapToken).map(({ AccessorID }) => ({ id: AccessorID, name: "bootstrap" }));
  },
});

const RECOVERY =
  "If you have the bootstrap token, give it as secretId. If it is lost, write the reset index to server/acl-bootstrap-reset in the leader's data directory and try again.";

const stateOf = ({ AccessorID, SecretID }: ApiToken) => ({
  id: AccessorID,
  accessorId: AccessorID,
  secretId: SecretID,
});

function refuseNewSecret(secretId: string | undefined, old: { accessorId?: string; secretId?: string } | undefined) {
  if (!old?.accessorId || secretId?.trim() === old.secretId?.trim()) return;
  throw new Error("secretId cannot be changed, as a cluster is bootstrapped only once. Make an AclToken instead.");
}

async function findBySecret(client: NomadClient, secret: string): Promise<ApiToken | undefined> {
  const token = await client
    .get<ApiToken>("/v1/acl/token/self", { token: secret })
    .catch(ignoring(/Permission denied|ACL token not found/));
  // With ACLs off, Nomad answers any secret with a token of its own.
  return token?.SecretID === secret && token.Type === "management" ? token : undefined;
}

/**
 * Nomad has no endpoint that says whether it is bootstrapped. But it checks a secret only if it would bootstrap, so
 * this sends one that it must refuse.
 */
async function awaitsBootstrap(client: NomadClient): Promise<boolean> {
  try {
    await client.post("/v1/acl/bootstrap", { BootstrapSecret: "not-a-uuid" }, { token: "" });
  } catch (error) {
    if (isRefusal(error, /invalid acl token/)) return true;
    if (!isRefusal(error, ALREADY_DONE)) throw error;
  }
  return false;
}

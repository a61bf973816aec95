import { toApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { defineResource } from "../define.ts";

const inputs = {
  nodeName: f.string("The only node that may use it. Without one, any may.").replaces(),
  nodePool: f.string("The node pool that the node must join.").default("default").replaces(),
  ttl: f
    .duration("How long it lasts. The servers choose if it is left out, and cut it to their `max_identity_ttl`.")
    .replaces(),
};

export const nodeIntroductionToken = defineResource({
  name: "NodeIntroductionToken",
  description:
    "A token with which a new client joins the cluster. Nomad does not store it, so it cannot be revoked. It stays in the state when it has expired, so that a machine that was given it is not replaced.",
  since: "1.11",
  addition: true,
  example: { nodeName: "worker-1", ttl: "15m" },
  importId: "none: Nomad does not store it",
  inputs,
  outputs: {
    jwt: f.string("The token, for the client's `NOMAD_CLIENT_INTRO_TOKEN`.").secret().stable(),
    expirationTime: f.string("When it expires, in RFC 3339 form.").stable(),
  },

  async create(token, { client, hide }) {
    const url = "/v1/acl/identity/client-introduction-token";
    const { JWT: jwt } = await client.put<{ JWT: string }>(url, toApi(inputs, token));
    hide(jwt);
    const claims: { jti: string; exp: number } = JSON.parse(
      Buffer.from(jwt.split(".")[1] ?? "", "base64url").toString(),
    );
    return { id: claims.jti, jwt, expirationTime: new Date(claims.exp * 1000).toISOString().replace(".000", "") };
  },
  async read({ jwt }) {
    if (!jwt) throw new Error("Nomad does not store introduction tokens, so none can be imported. Make a new one.");
    return {};
  },
  delete: async () => undefined,
  list: async () => [],
});

import { ignoring } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import { fromApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { fromStored } from "../../model/ownership.ts";
import { toApiOver } from "../../model/unmodelled.ts";
import type { NomadClient } from "../client/client.ts";
import { defineResource } from "../define.ts";
import { authConfig, checkSecrets, guardSecrets, withSecrets, withWriteOnly } from "./auth-config.ts";

const inputs = {
  name: f.name("The method's name, by which logins and binding rules refer to it.").replaces(),
  type: f.string("The kind of login.").required().oneOf("OIDC", "JWT"),
  tokenLocality: f.string("Whether its tokens work in one region or in all.").required().oneOf("local", "global"),
  maxTokenTtl: f.duration("How long its tokens last.").required(),
  tokenNameFormat: f.string("The template for its tokens' names.").default("${auth_method_type}-${auth_method_name}"),
  default: f.boolean("Makes it the method for logins that name none. Only one can be.").default(false),
  config: authConfig,
};

const methodUrl = (name: string) => path`/v1/acl/auth-method/${name}`;

const findMethod = async (client: NomadClient, name: string) =>
  fromStored(inputs, await client.find<object>(methodUrl(name)));

export const aclAuthMethod = defineResource({
  name: "AclAuthMethod",
  description: "A way to log in to Nomad with OIDC or a JWT, and get an ACL token.",
  example: {
    name: "ci",
    type: "JWT",
    tokenLocality: "local",
    maxTokenTtl: "15m",
    config: { jwksUrl: "https://ci.example/jwks.json", boundAudiences: ["nomad"], claimMappings: { repo: "repo" } },
  },
  importId: "<name>",
  inputs,

  identity: { id: ({ name }) => name, isGlobal: true },
  check: ({ config }) => checkSecrets(config),
  // Two methods cannot be the default at once, not even during a replacement.
  diff: (method, old, { changes }) => ({ changes, deleteFirst: (method.default && old.default) || undefined }),

  async preview({ name, config }, old, { client }) {
    guardSecrets(config, old?.config, old && (await findMethod(client, name))?.config);
  },
  async write(method, { client, old }) {
    const live = old && (await client.find<object>(methodUrl(method.name)));
    guardSecrets(method.config, old?.config, fromApi(inputs, live)?.config);
    const body = toApiOver(inputs, { ...method, config: withWriteOnly(method.config) }, live);
    const written = fromApi(inputs, await client.put<object>("/v1/acl/auth-method", body));
    return { ...written, config: withSecrets(written.config, method.config) };
  },
  async read({ id, config }, { client }) {
    const method = await findMethod(client, id);
    return method?.config ? { ...method, config: withSecrets(method.config, config) } : method;
  },
  delete: ({ id }, { client }) => client.delete(methodUrl(id)).catch(ignoring(/ACL auth.method not found/i)),
  async list(_, { client }) {
    const methods = await client.list<{ Name: string }>("/v1/acl/auth-methods");
    return methods.map(({ Name }) => ({ id: Name, name: Name }));
  },
});

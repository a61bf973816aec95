import { path } from "../../http/path.ts";
import * as f from "../../model/fields.ts";
import { createIndexOf } from "../../model/ownership.ts";
import { toApiOver } from "../../model/unmodelled.ts";
import { namespace, partition, tenantOf } from "../client/scope.ts";
import { checkForms, diffGivenForm, fromEitherForm } from "../client/two-forms.ts";
import { defineResource } from "../define.ts";
import { type ApiAuthMethod, authMethodFields, authMethodValues, configFields } from "./auth-methods.ts";
import { deleteObject, importIdOf, listScoped, parseScopedId, scopedId, scopeFilters } from "./objects.ts";

const fields = { name: f.name("The name that logins and binding rules refer to.").replaces(), ...authMethodFields };
const PREFIX = "auth-method-";

const stateOf = (method: ApiAuthMethod, hide: (secret: string) => void) => ({
  ...authMethodValues(method, hide),
  createIndex: createIndexOf(method),
});

export const aclAuthMethod = defineResource({
  name: "AclAuthMethod",
  description: "A trusted issuer of identities, whose holders can log in for an ACL token.",
  example: { name: "ci", type: "jwt", configJson: '{ "JWKSURL": "https://ci.example.com/jwks" }' },
  importId: scopedId("<name>"),
  inputs: {
    ...fields,
    configJson: configFields.configJson.whenGiven(),
    config: configFields.config.whenGiven(),
    namespace,
    partition,
  },
  filters: scopeFilters,

  check: checkForms,
  id: ({ name }) => PREFIX + name,
  // Consul takes `CI` and `ci` for the same method.
  owns: (method) => `auth method ${tenantOf(method)}/${method.name.toLowerCase()}`,
  importIdOf,
  parseId(importId) {
    const { id, ...scope } = parseScopedId(importId);
    const name = id.startsWith(PREFIX) ? id.slice(PREFIX.length) : id;
    return { ...scope, id: PREFIX + name, name };
  },
  trim: ({ config: _, ...method }) => method,
  diff: diffGivenForm,

  async write(method, { client, old, hide }) {
    const live = old && (await client.in(method).find<object>(path`/v1/acl/auth-method/${method.name}`));
    const body = { ...toApiOver(fields, method, live), Config: fromEitherForm(method) };
    return stateOf(await client.in(method).put<ApiAuthMethod>("/v1/acl/auth-method", body), hide);
  },
  async read(known, { client, hide }) {
    const method = await client.in(known).find<ApiAuthMethod>(path`/v1/acl/auth-method/${known.name}`);
    return method && stateOf(method, hide);
  },
  delete: (old, { client }) => deleteObject(client.in(old), path`/v1/acl/auth-method/${old.name}`),
  list: (filters, { client }) =>
    listScoped<ApiAuthMethod>(client, "/v1/acl/auth-methods", filters, ({ Name }) => ({
      id: PREFIX + Name,
      name: Name,
    })),
});

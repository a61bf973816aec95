import { advise } from "../../http/client.ts";
import { path } from "../../http/path.ts";
import { poller } from "../../http/poll.ts";
import type { Operation } from "../../model/context.ts";
import * as f from "../../model/fields.ts";
import { createIndexOf } from "../../model/ownership.ts";
import { toApiOver } from "../../model/unmodelled.ts";
import type { ConsulClient } from "../client/client.ts";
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

/** The same run gets this long to delete binding rules that name the method without depending on it. */
const RULES_SECONDS = 10;
const RULES_ADVICE = "Delete them first, or give them the method's name output, so that Pulumi does.";

/** Consul deletes a method's binding rules with it, whoever made them. */
async function awaitNoRules(consul: ConsulClient, name: string, operation: Operation): Promise<void> {
  const pause = poller(operation, RULES_SECONDS, RULES_ADVICE);
  while (true) {
    const rules = await consul.list<{ ID: string }>("/v1/acl/binding-rules", { query: { authmethod: name } });
    if (rules.length === 0) return;
    const obstacle = `Consul would delete its binding rules too: ${rules.map(({ ID }) => ID).join(", ")}`;
    if (!(await pause(obstacle))) throw new Error(advise(obstacle, RULES_ADVICE));
  }
}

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
  identity: {
    id: ({ name }) => PREFIX + name,
    // Consul takes `CI` and `ci` for the same method.
    owns: (method) => `auth method ${tenantOf(method)}/${method.name.toLowerCase()}`,
  },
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
  async delete(old, context) {
    const consul = context.client.in(old);
    await awaitNoRules(consul, old.name, context);
    await deleteObject(consul, path`/v1/acl/auth-method/${old.name}`);
  },
  list: (filters, { client }) =>
    listScoped<ApiAuthMethod>(client, "/v1/acl/auth-methods", filters, ({ Name }) => ({
      id: PREFIX + Name,
      name: Name,
    })),
});

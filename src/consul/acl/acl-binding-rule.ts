import { createOnce, createWithoutUniqueName, idOf } from "../../http/create.ts";
import { path } from "../../http/path.ts";
import { fromApi, toApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { toApiOver } from "../../model/unmodelled.ts";
import { namespace, partition, tenantOf } from "../client/scope.ts";
import { defineResource } from "../define.ts";
import { templateVariables } from "./identities.ts";
import { deleteObject, listScoped, parseScopedId, scopedId, scopeFilters } from "./objects.ts";

const inputs = {
  authMethod: f
    .string("The name of the auth method whose logins it applies to.")
    .required()
    .replaces()
    .refersTo("AclAuthMethod", "name"),
  description: f.string("What the rule is for."),
  selector: f.string("An expression that the identity must match. Without one, all do."),
  bindType: f
    .string("What the token is given: `service`, `node` or `role`, or in newer Consuls `policy` or `templated-policy`.")
    .required()
    .replaces(),
  bindName: f.string("The name of that, which may interpolate the identity's values.").required(),
  bindVars: f.object("What a templated policy is filled in with.", templateVariables).since("1.17"),
  namespace,
  partition,
};

interface ApiRule {
  ID: string;
  AuthMethod: string;
  BindName: string;
}

export const aclBindingRule = defineResource({
  name: "AclBindingRule",
  description: "Says what rights a login through an auth method gets.",
  example: { authMethod: "ci", selector: 'value.team == "shop"', bindType: "role", bindName: "shop" },
  importId: scopedId("<rule ID>"),
  inputs,
  filters: scopeFilters,
  parseId: parseScopedId,

  create(rule, context) {
    const consul = context.client.in(rule);
    const list = async () => {
      const rules = await consul.list<ApiRule>("/v1/acl/binding-rules", { query: { authmethod: rule.authMethod } });
      return rules.map((other) => ({ id: other.ID, traits: toApi(inputs, fromApi(inputs, other)) }));
    };
    const exists = (id: string) => consul.find(path`/v1/acl/binding-rule/${id}`);
    const body = toApi(inputs, rule);
    const duplicates = {
      scope: `rules of ${tenantOf(rule)}/${rule.authMethod}`,
      list,
      traits: body,
      stray: { deleteCommand: "consul acl binding-rule delete -id", exists },
    };
    return createWithoutUniqueName(context, duplicates, (lookUp) =>
      createOnce(consul, { path: "/v1/acl/binding-rule", body, lookUp, stateOf: idOf }),
    );
  },
  async update(rule, { id }, { client }) {
    const [consul, url] = [client.in(rule), path`/v1/acl/binding-rule/${id}`];
    return fromApi(inputs, await consul.put<ApiRule>(url, toApiOver(inputs, rule, await consul.find<ApiRule>(url))));
  },
  async read(known, { client }) {
    return fromApi(inputs, await client.in(known).find<ApiRule>(path`/v1/acl/binding-rule/${known.id}`));
  },
  delete: (old, { client }) => deleteObject(client.in(old), path`/v1/acl/binding-rule/${old.id}`),
  list: (filters, { client }) =>
    listScoped<ApiRule>(client, "/v1/acl/binding-rules", filters, ({ ID, AuthMethod, BindName }) => ({
      id: ID,
      name: `${AuthMethod}-${BindName}`,
    })),
});

import { path } from "../../http/path.ts";
import { fromApi, toApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { namespace, partition } from "../client/scope.ts";
import { defineResource } from "../define.ts";
import { warnOfTwin } from "./creation.ts";
import { templateVariables } from "./identities.ts";
import { agrees, deleteObject, listScoped, parseScopedId, scopedId, scopeFilters } from "./objects.ts";

const inputs = {
  authMethod: f.string("The name of the auth method whose logins it applies to.").required().replaces(),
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

  create(rule, { client, log }) {
    const consul = client.in(rule);
    const body = toApi(inputs, rule);
    const findTwins = async () => {
      const rules = await consul.list<ApiRule>("/v1/acl/binding-rules", { query: { authmethod: rule.authMethod } });
      return rules.filter((other) => agrees(inputs, fromApi(inputs, other), rule));
    };
    // Rules have no names and may be alike, so after a lost reply ours is the one that was not there before.
    return consul.exclusively(`binding rule ${JSON.stringify(body)}`, async () => {
      const earlier = (await findTwins()).map(({ ID }) => ID);
      const lookUp = async () => (await findTwins()).find(({ ID }) => !earlier.includes(ID));
      const created = await consul.put("/v1/acl/binding-rule", body, { lookUp });
      const twin = earlier[0];
      if (twin) warnOfTwin(consul, "binding-rule", twin, log);
      return { id: created.ID, ...fromApi(inputs, created) };
    });
  },
  async update(rule, { id }, { client }) {
    return fromApi(inputs, await client.in(rule).put<ApiRule>(path`/v1/acl/binding-rule/${id}`, toApi(inputs, rule)));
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

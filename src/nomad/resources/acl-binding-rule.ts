import { ignoring } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import { fromApi, toApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { createOnce, isSatisfied } from "../creation.ts";
import { defineResource } from "../define.ts";

interface ApiRule {
  ID: string;
  AuthMethod: string;
}

const inputs = {
  authMethod: f.string("The name of the auth method whose logins it applies to.").required().replaces(),
  description: f.string("What the rule is for."),
  selector: f.string("An expression over the login's mapped claims. Without one, every login matches."),
  bindType: f.string("What a matching login gets.").required().oneOf("role", "policy", "management"),
  bindName: f.string("The name of that role or policy. It may use claims, as in `${value.team}`."),
};

const ruleUrl = (id: string) => path`/v1/acl/binding-rule/${id}`;

export const aclBindingRule = defineResource({
  name: "AclBindingRule",
  description: "A rule that grants a role, a policy or management to those who log in through an auth method.",
  example: { authMethod: "sso", selector: "ops in list.groups", bindType: "role", bindName: "deployer" },
  importId: "<id>",
  inputs,

  check: ({ bindType, bindName }) => [
    bindType !== "management" && !bindName && `bindName is required when bindType is "${bindType}"`,
    bindType === "management" && Boolean(bindName) && 'bindName must be left out when bindType is "management"',
  ],
  // Nomad reads an empty name in an update as "keep the old one", and then refuses to have one.
  diff: ({ bindName }, old, { changes }) => ({
    changes: changes.map((change) => ({ ...change, replaces: change.replaces || (!bindName && !!old.bindName) })),
  }),

  async create(rule, { client }) {
    const { ID } = await createOnce<ApiRule, ApiRule>(client, {
      path: "/v1/acl/binding-rule",
      body: toApi(inputs, rule),
      listPath: "/v1/acl/binding-rules",
      async recognize(stub) {
        const found = fromApi(inputs, await client.find<object>(ruleUrl(stub.ID)));
        return found && isSatisfied(inputs, found, rule) ? stub : undefined;
      },
    });
    return { id: ID };
  },
  async update(rule, { id }, { client }) {
    return fromApi(inputs, await client.put<object>(ruleUrl(id), { ...toApi(inputs, rule), ID: id }));
  },
  read: async ({ id }, { client }) => fromApi(inputs, await client.find<object>(ruleUrl(id))),
  delete: ({ id }, { client }) => client.delete(ruleUrl(id)).catch(ignoring(/ACL binding rule not found/i)),
  async list(_, { client }) {
    const rules = await client.list<ApiRule>("/v1/acl/binding-rules");
    return rules.map(({ ID, AuthMethod }) => ({ id: ID, name: `${AuthMethod}-${ID.slice(0, 8)}` }));
  },
});

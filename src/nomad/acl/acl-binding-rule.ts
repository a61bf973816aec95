import { createOnce, createWithoutUniqueName, idOf } from "../../http/create.ts";
import { ignoring } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import { fromApi, toApi } from "../../model/api.ts";
import type { Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import { toApiOver } from "../../model/unmodelled.ts";
import type { NomadClient } from "../client/client.ts";
import { authorityOf, findReplicated } from "../client/replication.ts";
import { defineResource } from "../define.ts";

interface ApiRule {
  ID: string;
  AuthMethod: string;
}

const inputs = {
  authMethod: f
    .string("The name of the auth method whose logins it applies to.")
    .required()
    .replaces()
    .refersTo("AclAuthMethod", "name"),
  description: f.string("What the rule is for."),
  selector: f.string("An expression over the login's mapped claims. Without one, every login matches."),
  bindType: f.string("What a matching login gets.").required().oneOf("role", "policy", "management"),
  bindName: f.string("The name of that role or policy. It may use claims, as in `${value.team}`."),
};

const RULES = "/v1/acl/binding-rules";

const ruleUrl = (id: string) => path`/v1/acl/binding-rule/${id}`;

const findRule = async (client: NomadClient, id: string) =>
  fromApi(inputs, await findReplicated<object>(client, ruleUrl(id)));

const traitsOf = ({ selector = "", bindType, bindName = "" }: Values<typeof inputs>) => [selector, bindType, bindName];

/** The list does not say what a rule binds, so each rule of the method is read. */
async function listRules(client: NomadClient, authMethod: string) {
  const stubs = (await client.list<ApiRule>(RULES, { query: await authorityOf(client) })).filter(
    ({ AuthMethod }) => AuthMethod === authMethod,
  );
  const rules = await Promise.all(stubs.map(async ({ ID }) => ({ id: ID, rule: await findRule(client, ID) })));
  return rules.flatMap(({ id, rule }) => (rule ? [{ id, traits: traitsOf(rule) }] : []));
}

export const aclBindingRule = defineResource({
  name: "AclBindingRule",
  description: "A rule that grants a role, a policy or management to those who log in through an auth method.",
  example: { authMethod: "sso", selector: "ops in list.groups", bindType: "role", bindName: "deployer" },
  importId: "<id>",
  inputs,

  identity: { isGlobal: true },
  check: ({ bindType, bindName }) => [
    bindType !== "management" && !bindName && `bindName is required when bindType is "${bindType}"`,
    bindType === "management" && Boolean(bindName) && 'bindName must be left out when bindType is "management"',
  ],
  // Nomad 1.11.3 reads an empty name in an update as "keep the old one", and then refuses the rule for having a name.
  diff: ({ bindName }, old, { changes }) => ({
    changes: changes.map((change) => ({ ...change, replaces: change.replaces || (!bindName && !!old.bindName) })),
  }),

  create(rule, context) {
    const { client } = context;
    const duplicates = {
      scope: `rules of ${rule.authMethod}`,
      list: () => listRules(client, rule.authMethod),
      traits: traitsOf(rule),
      stray: { deleteCommand: "nomad acl binding-rule delete", exists: (id: string) => findRule(client, id) },
    };
    return createWithoutUniqueName(context, duplicates, (lookUp) =>
      createOnce(client, { path: "/v1/acl/binding-rule", body: toApi(inputs, rule), lookUp, stateOf: idOf }),
    );
  },
  async update(rule, { id }, { client }) {
    const live = await findReplicated<object>(client, ruleUrl(id));
    return fromApi(inputs, await client.put<object>(ruleUrl(id), { ...toApiOver(inputs, rule, live), ID: id }));
  },
  read: ({ id }, { client }) => findRule(client, id),
  delete: ({ id }, { client }) => client.delete(ruleUrl(id)).catch(ignoring(/ACL binding rule not found/i)),
  async list(_, { client }) {
    const rules = await client.list<ApiRule>(RULES);
    return rules.map(({ ID, AuthMethod }) => ({ id: ID, name: `${AuthMethod}-${ID.slice(0, 8)}` }));
  },
});

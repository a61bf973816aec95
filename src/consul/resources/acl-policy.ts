import { ignoring } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import { fromApi, toApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { defineResource } from "../define.ts";
import { namespace, partition } from "../scope.ts";

const inputs = {
  name: f.name("The policy's name, by which tokens and roles refer to it."),
  description: f.string("What the policy is for."),
  rules: f.source("The rules, in HCL or JSON.").required(),
  datacenters: f.stringSet("If given, the only datacenters in which the policy applies."),
  namespace,
  partition,
};

interface ApiPolicy {
  ID: string;
  Name: string;
}

export const aclPolicy = defineResource({
  name: "AclPolicy",
  description: "A named set of ACL rules.",
  example: { name: "shop-read", rules: 'key_prefix "shop/" { policy = "read" }' },
  importId: "<policy ID>",
  inputs,

  async create(policy, { client }) {
    const consul = client.in(policy);
    const created = await consul.put<ApiPolicy>("/v1/acl/policy", toApi(inputs, policy), {
      lookUp: () => consul.findReplicated(path`/v1/acl/policy/name/${policy.name}`),
    });
    return { id: created.ID, ...fromApi(inputs, created) };
  },
  async update(policy, { id }, { client }) {
    return fromApi(inputs, await client.in(policy).put<ApiPolicy>(path`/v1/acl/policy/${id}`, toApi(inputs, policy)));
  },
  async read(known, { client }) {
    return fromApi(inputs, await client.in(known).findReplicated<ApiPolicy>(path`/v1/acl/policy/${known.id}`));
  },
  delete: (old, { client }) =>
    client
      .in(old)
      .delete(path`/v1/acl/policy/${old.id}`)
      .catch(ignoring(/Cannot find policy to delete/)),
  async list(_, { client }) {
    const policies = await client.list<ApiPolicy>("/v1/acl/policies");
    return policies.filter(({ ID }) => !ID.startsWith("00000000-")).map(({ ID, Name }) => ({ id: ID, name: Name }));
  },
});

import { namingObstacle } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import { fromApi, toApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import {
  type ApiObject,
  agrees,
  deleteObject,
  idIn,
  isBuiltIn,
  listScoped,
  parseScopedId,
  scopedId,
  scopeFilters,
} from "../acl/objects.ts";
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

export const aclPolicy = defineResource({
  name: "AclPolicy",
  description: "A named set of ACL rules.",
  example: { name: "shop-read", rules: 'key_prefix "shop/" { policy = "read" }' },
  importId: scopedId("<policy ID>"),
  inputs,
  filters: scopeFilters,
  parseId: parseScopedId,

  async create(policy, { client }) {
    const consul = client.in(policy);
    const findByName = async () => (await consul.inPrimary()).find<ApiObject>(path`/v1/acl/policy/name/${policy.name}`);
    // The name may have been taken before. This request's policy is as it was sent, and has never been edited.
    const lookUp = async () => {
      const found = await findByName();
      const isOurs = found && found.CreateIndex === found.ModifyIndex && agrees(inputs, fromApi(inputs, found), policy);
      return isOurs ? found : undefined;
    };
    const created = await consul
      .put<ApiObject>("/v1/acl/policy", toApi(inputs, policy), { lookUp })
      .catch(namingObstacle(/already exists/, () => findByName().then((taken) => taken && idIn(policy, taken.ID))));
    return { id: created.ID, ...fromApi(inputs, created) };
  },
  async update(policy, { id }, { client }) {
    return fromApi(inputs, await client.in(policy).put<ApiObject>(path`/v1/acl/policy/${id}`, toApi(inputs, policy)));
  },
  async read(known, { client }) {
    const isExpected = (copy: ApiObject) => agrees(inputs, fromApi(inputs, copy), known);
    return fromApi(inputs, await client.in(known).findReplicated(path`/v1/acl/policy/${known.id}`, { isExpected }));
  },
  delete: (old, { client }) => deleteObject(client.in(old), path`/v1/acl/policy/${old.id}`),
  list: (filters, { client }) =>
    listScoped<ApiObject>(
      client,
      "/v1/acl/policies",
      filters,
      ({ ID, Name }) => !isBuiltIn(ID) && { id: ID, name: Name },
    ),
});

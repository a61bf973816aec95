import { createOnce } from "../../http/create.ts";
import { path } from "../../http/path.ts";
import { fromApi, toApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { toApiOver } from "../../model/unmodelled.ts";
import { namespace, partition } from "../client/scope.ts";
import { defineResource } from "../define.ts";
import {
  type ApiObject,
  agrees,
  byUniqueName,
  deleteObject,
  importIdOf,
  isBuiltIn,
  listScoped,
  madeAs,
  NAME_TAKEN,
  parseScopedId,
  scopedId,
  scopeFilters,
} from "./objects.ts";

const inputs = {
  name: f.name("The policy's name, by which tokens and roles refer to it."),
  description: f.string("What the policy is for."),
  rules: f.source("The rules, in HCL or JSON.").required().fileEnding(".hcl"),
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
  importIdOf,
  identity: byUniqueName("policy", inputs),

  create(policy, { client, lookUp }) {
    const body = toApi(inputs, policy);
    return createOnce(client.in(policy), { path: "/v1/acl/policy", body, lookUp, stateOf: madeAs, taken: NAME_TAKEN });
  },
  async update(policy, { id }, { client }) {
    const [consul, url] = [client.in(policy), path`/v1/acl/policy/${id}`];
    const live = await consul.findReplicated<ApiObject>(url);
    return fromApi(inputs, await consul.put<ApiObject>(url, toApiOver(inputs, policy, live)));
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

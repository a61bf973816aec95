import { path } from "../../http/path.ts";
import { fromApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { defineFunction } from "../define.ts";
import { required } from "./lookups.ts";
import { type ApiObject, scopeFilters } from "./objects.ts";

const outputs = {
  description: f.string("What the policy is for."),
  rules: f.string("Its rules."),
  datacenters: f.stringList("If any, the only datacenters in which it applies."),
};

export const getAclPolicy = defineFunction({
  name: "getAclPolicy",
  description: "Looks an ACL policy up by its name.",
  example: { name: "shop-read" },
  inputs: { name: f.string("The policy's name.").required(), ...scopeFilters },
  outputs,

  async call({ name, ...scope }, { client }) {
    const found = await client.in(scope).findReplicated<ApiObject>(path`/v1/acl/policy/name/${name}`);
    const policy = required(found, `policy named "${name}"`);
    return { id: policy.ID, ...fromApi(outputs, policy) };
  },
});

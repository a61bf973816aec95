import * as f from "../../model/fields.ts";
import { getAll } from "../client/lookup.ts";
import { defineFunction } from "../define.ts";

const policy = { name: f.string("The policy's name."), description: f.string("What it is for.") };

export const getAclPolicies = defineFunction({
  name: "getAclPolicies",
  description: "Lists ACL policies.",
  example: { prefix: "team-" },
  inputs: { prefix: f.string("Keeps the policies whose name starts with this.") },
  outputs: { policies: f.objectList("The policies.", policy) },

  call: async ({ prefix }, { client }) => ({ policies: await getAll(client, policy, "/v1/acl/policies", { prefix }) }),
});

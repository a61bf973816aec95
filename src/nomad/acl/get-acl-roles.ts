import * as f from "../../model/fields.ts";
import { getAll } from "../client/lookup.ts";
import { defineFunction } from "../define.ts";
import { roleSummary } from "./get-acl-role.ts";

const role = { id: f.string("The role's ID."), ...roleSummary };

export const getAclRoles = defineFunction({
  name: "getAclRoles",
  description: "Lists ACL roles.",
  example: {},
  inputs: { prefix: f.string("Keeps the roles whose ID starts with this even number of digits.") },
  outputs: { aclRoles: f.objectList("The roles.", role) },

  async call({ prefix }, { client }) {
    return { id: "nomad-roles", aclRoles: await getAll(client, role, "/v1/acl/roles", { prefix }) };
  },
});

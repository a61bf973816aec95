import * as f from "../../model/fields.ts";
import { orEmpty } from "../client/lookup.ts";
import { findReplicated } from "../client/replication.ts";
import { defineFunction } from "../define.ts";
import { roleFields, roleUrl } from "./acl-role.ts";

export const roleSummary = { ...roleFields, name: f.string("The role's name.") };

export const getAclRole = defineFunction({
  name: "getAclRole",
  description: "Reads an ACL role. The result is empty if there is none.",
  example: { id: "7c1f4b0a-52d3-4e8f-a6b9-0d2e3c4f5a61" },
  inputs: { id: f.string("The role's ID.").required() },
  outputs: roleSummary,

  async call({ id }, { client, log }) {
    return orEmpty(log, roleSummary, await findReplicated<object>(client, roleUrl(id)), `ACL role with the ID "${id}"`);
  },
});

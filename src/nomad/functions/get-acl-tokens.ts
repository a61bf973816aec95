import * as f from "../../model/fields.ts";
import { defineFunction } from "../define.ts";
import { getAll } from "../lookup.ts";
import { accessorId, tokenSummary } from "../tokens.ts";

const token = { accessorId, ...tokenSummary };

export const getAclTokens = defineFunction({
  name: "getAclTokens",
  description: "Lists ACL tokens, without their secrets.",
  example: {},
  inputs: { prefix: f.string("Keeps the tokens whose accessor ID starts with this even number of digits.") },
  outputs: { aclTokens: f.objectList("The tokens.", token) },

  async call({ prefix }, { client }) {
    return { id: "nomad-tokens", aclTokens: await getAll(client, token, "/v1/acl/tokens", { prefix }) };
  },
});

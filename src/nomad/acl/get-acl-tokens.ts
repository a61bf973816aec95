import * as f from "../../model/fields.ts";
import { getAll } from "../client/lookup.ts";
import { defineFunction } from "../define.ts";
import { accessorId, tokenSummary } from "./tokens.ts";

const token = { accessorId, ...tokenSummary };

export const getAclTokens = defineFunction({
  name: "getAclTokens",
  description: "Lists ACL tokens, without their secrets.",
  example: {},
  inputs: { prefix: f.string("Keeps the tokens whose accessor ID starts with this even number of digits.") },
  outputs: { aclTokens: f.objectList("The tokens.", token) },

  async call({ prefix }, { client }) {
    const aclTokens = await getAll(client, token, "/v1/acl/tokens", { prefix });
    // The list leaves out the names of the roles.
    const links = aclTokens.flatMap(({ roles = [] }) => roles);
    const roles = links.length > 0 ? await client.list<{ ID: string; Name: string }>("/v1/acl/roles") : [];
    const names = new Map<string | undefined, string>(roles.map(({ ID, Name }) => [ID, Name]));
    for (const link of links) link.name = names.get(link.id);
    return { id: "nomad-tokens", aclTokens };
  },
});

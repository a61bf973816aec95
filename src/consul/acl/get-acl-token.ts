import { fromApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { defineFunction } from "../define.ts";
import { identityResults } from "./identities.ts";
import { getToken, linkResults } from "./lookups.ts";
import { scopeFilters } from "./objects.ts";

const outputs = {
  description: f.string("What the token is for."),
  local: f.boolean("Whether it works in one datacenter only."),
  expirationTime: f
    .string("When it ends, as an RFC 3339 time to the second. Empty if it never does.")
    .convert<string>({ fromApi: (time) => time.replace(/\.\d+/, "") }),
  policies: linkResults("Its policies."),
  roles: linkResults("Its roles."),
  ...identityResults,
};

export const getAclToken = defineFunction({
  name: "getAclToken",
  description: "Looks an ACL token up by its accessor ID, without its secret.",
  example: { accessorId: "00000000-0000-0000-0000-000000000002" },
  inputs: { accessorId: f.string("The token's public ID.").required(), ...scopeFilters },
  outputs,

  call: async (inputs, { client }) => ({ id: inputs.accessorId, ...fromApi(outputs, await getToken(client, inputs)) }),
});

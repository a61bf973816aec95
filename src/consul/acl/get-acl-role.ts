import { path } from "../../http/path.ts";
import { fromApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { defineFunction } from "../define.ts";
import { identityResults, serviceIdentity } from "./identities.ts";
import { linkResults, required } from "./lookups.ts";
import { type ApiObject, scopeFilters } from "./objects.ts";

const outputs = {
  description: f.string("What the role is for."),
  policies: linkResults("Its policies."),
  ...identityResults,
  // The published SDKs promise neither field here, though they do for a token.
  serviceIdentities: f.objectList(identityResults.serviceIdentities.traits.description, {
    serviceName: serviceIdentity.serviceName.optional(),
    datacenters: serviceIdentity.datacenters.optional(),
  }),
};

export const getAclRole = defineFunction({
  name: "getAclRole",
  description: "Looks an ACL role up by its name.",
  example: { name: "shop" },
  inputs: { name: f.string("The role's name.").required(), ...scopeFilters },
  outputs,

  async call({ name, ...scope }, { client }) {
    const found = await client.in(scope).findReplicated<ApiObject>(path`/v1/acl/role/name/${name}`);
    const role = required(found, `role named "${name}"`);
    return { id: role.ID, ...fromApi(outputs, role) };
  },
});

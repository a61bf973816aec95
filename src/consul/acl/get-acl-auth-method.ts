import { path } from "../../http/path.ts";
import * as f from "../../model/fields.ts";
import { defineFunction } from "../define.ts";
import { type ApiAuthMethod, authMethodFields, authMethodValues, configFields } from "./auth-methods.ts";
import { required } from "./lookups.ts";
import { scopeFilters } from "./objects.ts";

export const getAclAuthMethod = defineFunction({
  name: "getAclAuthMethod",
  description: "Looks an auth method up by its name.",
  example: { name: "ci" },
  inputs: { name: f.string("The auth method's name.").required(), ...scopeFilters },
  outputs: { ...authMethodFields, ...configFields, type: f.string(authMethodFields.type.traits.description) },

  async call({ name, ...scope }, { client, hide }) {
    const method = await client.in(scope).find<ApiAuthMethod>(path`/v1/acl/auth-method/${name}`);
    return { id: name, ...authMethodValues(required(method, `auth method named "${name}"`), hide) };
  },
});

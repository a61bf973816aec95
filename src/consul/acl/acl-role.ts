import { createOnce } from "../../http/create.ts";
import { path } from "../../http/path.ts";
import { fromApi, toApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { toApiOver } from "../../model/unmodelled.ts";
import type { Bag } from "../../model/value.ts";
import { namespace, partition } from "../client/scope.ts";
import { defineResource } from "../define.ts";
import { policyLinks, roleHolder } from "./holders.ts";
import { identities } from "./identities.ts";
import {
  type ApiObject,
  agrees,
  byUniqueName,
  deleteObject,
  importIdOf,
  listScoped,
  madeAs,
  NAME_TAKEN,
  parseScopedId,
  scopedId,
  scopeFilters,
} from "./objects.ts";
import { linkField, ownLinks } from "./own-links.ts";

const fields = {
  name: f.name("The role's name, by which tokens and binding rules refer to it."),
  description: f.string("What the role is for."),
  ...identities,
};
const inputs = { ...fields, policies: linkField("AclPolicy", "Its policies, by ID or by name."), namespace, partition };
const links = ownLinks([["policies", policyLinks, "ID"]]);

export const aclRole = defineResource({
  name: "AclRole",
  description: "A named set of policies and identities, for tokens to share.",
  example: { name: "shop", policies: ["shop-read"], serviceIdentities: [{ serviceName: "shop" }] },
  importId: scopedId("<role ID>"),
  inputs,
  filters: scopeFilters,
  parseId: parseScopedId,
  importIdOf,
  identity: { ...byUniqueName("role", fields), parts: links.names },

  async create(role, { client, lookUp }) {
    const consul = client.in(role);
    const body = await links.added(consul, toApi(fields, role), role);
    return createOnce(consul, { path: "/v1/acl/role", body, lookUp, stateOf: madeAs, taken: NAME_TAKEN });
  },
  async update(role, { id }, context) {
    const holder = roleHolder(context.client.in(role), id);
    return fromApi(fields, await links.update(holder, role, context, (live) => toApiOver(fields, role, live)));
  },
  async read(known, context) {
    const isExpected = (copy: Bag) =>
      agrees(inputs, { ...fromApi(fields, copy), ...links.spelled(copy, known) }, known);
    const role = await context.client.in(known).findReplicated(path`/v1/acl/role/${known.id}`, { isExpected });
    return role && { ...fromApi(fields, role), ...links.refreshed(role, known, context) };
  },
  delete: (old, { client }) => deleteObject(client.in(old), path`/v1/acl/role/${old.id}`),
  list: (filters, { client }) =>
    listScoped<ApiObject>(client, "/v1/acl/roles", filters, ({ ID, Name }) => ({ id: ID, name: Name })),
});

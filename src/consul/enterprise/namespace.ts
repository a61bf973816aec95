import { fromApi, toApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { fromStored } from "../../model/ownership.ts";
import { toApiOver } from "../../model/unmodelled.ts";
import { scopeFilters } from "../acl/objects.ts";
import { linkField, ownLinks } from "../acl/own-links.ts";
import { inPartition } from "../client/body-scope.ts";
import { partition, splitImportId } from "../client/scope.ts";
import { defineResource } from "../define.ts";
import { aboveNamespaces, namespaceHolder, policyDefaults, roleDefaults } from "./namespaces.ts";
import { createTenant, deleteTenant, listTenants } from "./tenancy.ts";

const fields = {
  name: f.name("The namespace's name.").replaces(),
  description: f.string("What the namespace is for."),
  meta: f.stringMap("Labels of your own."),
};
const links = ownLinks([
  ["policyDefaults", policyDefaults],
  ["roleDefaults", roleDefaults],
]);

export const namespace = defineResource({
  name: "Namespace",
  description: "A space of its own for a team's services, keys and ACLs. Deleting it deletes them.",
  since: "Enterprise",
  example: { name: "shop", description: "The web shop", policyDefaults: ["discover-all"] },
  importId: "[<partition>/]<name>",
  importing: { isNamespace: true },
  inputs: {
    ...fields,
    policyDefaults: linkField("AclPolicy", "The names of the policies that all of its tokens have."),
    roleDefaults: linkField("AclRole", "The names of the roles that all of its tokens have."),
    partition,
  },
  filters: { partition: scopeFilters.partition },

  identity: {
    id: ({ name }) => name,
    builtIn: ({ name }) => name === "default",
    isGlobal: true,
    owns: ({ name, partition }) => `namespace ${partition || "default"}/${name}`,
    parts: (namespace) => links.names({ ...namespace, id: namespace.name }),
  },
  importIdOf: ({ name, partition }) => (partition ? `${partition}/${name}` : name),
  parseId(importId) {
    const [partition, name] = splitImportId(importId);
    return { id: name, name, partition };
  },

  async create(inputs, context) {
    const consul = aboveNamespaces(context.client.in(inputs));
    const body = await links.added(consul, await inPartition(consul, toApi(fields, inputs)), inputs);
    return fromApi(fields, await createTenant(consul, "namespace", inputs.name, body, context));
  },
  async update(inputs, { id }, context) {
    const holder = namespaceHolder(context.client.in(inputs), id);
    return fromApi(fields, await links.update(holder, inputs, context, (live) => toApiOver(fields, inputs, live)));
  },
  async read(known, context) {
    const live = await namespaceHolder(context.client.in(known), known.id).find();
    return live && { ...fromStored(fields, live), ...links.refreshed(live, known, context) };
  },
  delete: (old, context) => deleteTenant(aboveNamespaces(context.client.in(old)), "namespace", old.id, context),
  async list(filters, { client }) {
    const listed = await listTenants(aboveNamespaces(client.in(filters)), "namespace");
    return listed.map(({ id, name }) => ({ id: filters.partition ? `${filters.partition}/${id}` : id, name }));
  },
});

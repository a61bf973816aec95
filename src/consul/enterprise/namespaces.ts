import { path } from "../../http/path.ts";
import { type Holder, linkList } from "../acl/links.ts";
import { inPartition } from "../client/body-scope.ts";
import type { ConsulClient } from "../client/client.ts";
import { findTenant } from "./tenancy.ts";

export const policyDefaults = linkList("policy", "PolicyDefaults", "ACLs");
export const roleDefaults = linkList("role", "RoleDefaults", "ACLs");

/** Namespaces are managed from their partition's default namespace, which also holds what they link to. */
export const aboveNamespaces = (consul: ConsulClient) => consul.at({ ...consul.scope, namespace: undefined });

export function namespaceHolder(client: ConsulClient, name: string): Holder {
  const consul = aboveNamespaces(client);
  return {
    label: `namespace "${name}"`,
    id: name,
    consul,
    find: () => findTenant(consul, "namespace", name),
    write: async (body) => consul.put(path`/v1/namespace/${name}`, await inPartition(consul, body)),
  };
}

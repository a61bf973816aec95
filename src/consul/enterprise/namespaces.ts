import { path } from "../../http/path.ts";
import type { Bag } from "../../model/value.ts";
import { type Holder, linkList } from "../acl/links.ts";
import type { ConsulClient } from "../client.ts";
import { findTenant } from "./tenancy.ts";

export const policyDefaults = linkList("policy", "PolicyDefaults", "ACLs");
export const roleDefaults = linkList("role", "RoleDefaults", "ACLs");

/** Namespaces are managed from their partition's default namespace, which also holds what they link to. */
export const aboveNamespaces = (consul: ConsulClient) => consul.at({ ...consul.scope, namespace: undefined });

/** A write names its partition in the body. */
export const inPartition = ({ scope }: ConsulClient, body: Bag): Bag => ({
  ...body,
  ...(scope.partition && { Partition: scope.partition }),
});

export function namespaceHolder(client: ConsulClient, name: string): Holder {
  const consul = aboveNamespaces(client);
  return {
    label: `namespace "${name}"`,
    identity: `namespace ${consul.scope.partition || "default"}/${name}`,
    consul,
    find: () => findTenant(consul, "namespace", name),
    write: (body) => consul.put(path`/v1/namespace/${name}`, inPartition(consul, body)),
  };
}

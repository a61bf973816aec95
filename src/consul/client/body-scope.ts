/** The scope of calls that take their namespace and partition in the body, and not in the query. */
import type { Bag } from "../../model/value.ts";
import type { ConsulClient } from "./client.ts";
import { tenantOf } from "./scope.ts";

/**
 * A community server would ignore these instead of refusing them. Consul Enterprise takes a missing one from the
 * token, so `default` is spelt out to it.
 */
export async function tenancy(consul: ConsulClient): Promise<{ Namespace?: string; Partition?: string }> {
  const { namespace, partition } = consul.scope;
  if ((namespace || partition) && (await consul.isEnterprise())) {
    return { Namespace: namespace || undefined, Partition: partition || undefined };
  }
  if (tenantOf(consul.scope) === tenantOf({})) return {};
  throw new Error("namespaces and admin partitions need Consul Enterprise");
}

export async function inPartition(consul: ConsulClient, body: Bag): Promise<Bag> {
  return { ...body, Partition: (await tenancy(consul)).Partition };
}

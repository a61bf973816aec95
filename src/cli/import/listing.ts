/** Turns the command's filters into calls of the providers' own `list`. */
import { ConsulClient } from "../../consul/client.ts";
import { ignoring } from "../../http/errors.ts";
import type { Context } from "../../model/context.ts";
import { listObjects, type Package } from "../../model/package.ts";
import type { Listed, Resource } from "../../model/resource.ts";
import { own } from "../../model/value.ts";
import { outermost } from "./keys.ts";
import { STANDS_IN_FOR } from "./types.ts";

export interface Filters {
  namespace?: string;
  partition?: string;
  prefix?: string;
  keys?: string[];
  spec?: boolean;
  /** Where no namespace is named: the ones to go through, on a server whose lists cover one at a time. */
  allNamespaces?: string[];
}

export async function listType(
  pkg: Package,
  resource: Resource<unknown>,
  filters: Filters,
  context: Context<unknown>,
): Promise<Listed[]> {
  const { namespace, partition, prefix, keys, spec, allNamespaces } = filters;
  const isNamespace = resource.name === "Namespace";
  if (partition && !reaches(resource, "partition", partition)) return [];
  if (namespace && !isNamespace && !reaches(resource, "namespace", namespace)) return [];

  const sources = [resource, ...pkg.resources.filter(({ name }) => name === own(STANDS_IN_FOR, resource.name))];
  const prefixes = resource.name.startsWith("Key") ? outermost(keys ?? (prefix ? [prefix] : [])) : [prefix];
  const namespaces = (resource.filters?.namespace && allNamespaces) || [namespace];
  // CsiVolume is listed only when it is asked for, and then takes every volume that a plugin may have made.
  const queries = prefixes.flatMap((prefix) =>
    namespaces.map((namespace) => ({ namespace, partition, prefix, asSpec: spec, bySize: true })),
  );
  const lists = sources.flatMap((source) => queries.map((query) => listObjects(source, query, context)));
  const listed = (await Promise.all(lists)).flat();
  return isNamespace && namespace ? listed.filter(({ name }) => name === namespace) : listed;
}

/** Whether a type's list gives the objects of this namespace or partition. One with no such filter gives the default's. */
const reaches = (resource: Resource<unknown>, scope: string, name: string): boolean =>
  scope in (resource.filters ?? {}) || (name === "default" && scope in resource.inputs);

/** Nomad's lists cover all namespaces at once, while those of Consul Enterprise do not. */
export async function withNamespaces(pkg: Package, given: Filters, context: Context<unknown>): Promise<Filters> {
  const filters = { ...given, namespace: given.namespace === "*" ? undefined : given.namespace };
  const { client } = context;
  const resource = pkg.resources.find(({ name }) => name === "Namespace");
  if (filters.namespace || !resource || !(client instanceof ConsulClient && (await client.isEnterprise())))
    return filters;
  const listed = await listObjects(resource, { partition: filters.partition }, context).catch(ignoring(403));
  return { ...filters, allNamespaces: ["default", ...(listed ?? []).map(({ name }) => name)] };
}

/** Turns the command's filters into calls of the providers' own `list`. */
import { ConsulClient } from "../../consul/client/client.ts";
import { ignoring } from "../../http/errors.ts";
import type { Context } from "../../model/context.ts";
import type { Listed } from "../../model/importing.ts";
import { listObjects, type Package } from "../../model/package.ts";
import type { Resource } from "../../model/resource.ts";
import { isKeyType } from "./types.ts";

export interface Filters {
  namespace?: string;
  partition?: string;
  prefix?: string;
  keys?: string[];
  spec?: boolean;
  /** If no namespace is named: the namespaces to list, on a server whose lists cover one at a time. */
  allNamespaces?: string[];
}

export const keyPrefixes = ({ keys, prefix }: Filters): string[] => keys ?? (prefix ? [prefix] : []);

/** The prefixes that no other one covers, so that no key is found twice. */
function outermost(prefixes: string[]): string[] {
  const all = [...new Set(prefixes.map((prefix) => prefix.replace(/^\/+/, "")))];
  return all.filter((prefix) => !all.some((other) => other !== prefix && prefix.startsWith(other)));
}

export async function listType(
  pkg: Package,
  resource: Resource<unknown>,
  filters: Filters,
  context: Context<unknown>,
): Promise<Listed[]> {
  const { namespace, partition, prefix, spec, allNamespaces } = filters;
  const isNamespace = resource.importing?.isNamespace;
  if (partition && !reaches(resource, "partition", partition)) return [];
  if (namespace && !isNamespace && !reaches(resource, "namespace", namespace)) return [];

  const sources = [resource, ...pkg.resources.filter(({ name }) => name === resource.importing?.alsoTakes)];
  const prefixes = isKeyType(resource) ? outermost(keyPrefixes(filters)) : [prefix];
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

/**
 * Refuses a scope that is not there, which the servers would answer with empty lists. Without one, Nomad's lists cover
 * all namespaces at once, while those of Consul Enterprise have to be gone through.
 */
export async function withNamespaces(
  pkg: Package,
  given: Filters,
  context: Context<unknown>,
  seesAll: boolean,
): Promise<Filters> {
  const filters = { ...given, namespace: given.namespace === "*" ? undefined : given.namespace };
  const { namespace, partition } = filters;
  const consul = context.client instanceof ConsulClient ? context.client : undefined;
  if (consul && !(await consul.isEnterprise())) {
    const scope = [namespace, partition].find((name) => name && name !== "default");
    if (scope)
      throw new Error(`there is no ${JSON.stringify(scope)}: namespaces and partitions need Consul Enterprise.`);
    return filters;
  }
  const resource = pkg.resources.find(({ importing }) => importing?.isNamespace);
  const listed = resource && (await listObjects(resource, { partition }, context).catch(ignoring(403)));
  const all = ["default", ...(listed ?? []).map(({ name }) => name)];
  if (!namespace) return consul ? { ...filters, allNamespaces: all } : filters;
  if (!seesAll || all.includes(namespace)) return filters;
  throw new Error(`there is no namespace ${JSON.stringify(namespace)}. The cluster has ${all.join(", ")}.`);
}

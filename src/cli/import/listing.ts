/** Turns the command's filters into calls of the providers' own `list`. */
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
}

export async function listType(
  pkg: Package,
  resource: Resource<unknown>,
  filters: Filters,
  context: Context<unknown>,
): Promise<Listed[]> {
  const { namespace, partition, prefix, keys, spec } = filters;
  const isOneNamespace = namespace !== undefined && namespace !== "*";
  const isNamespace = resource.name === "Namespace";
  if (partition && !reaches(resource, "partition", partition)) return [];
  if (isOneNamespace && !isNamespace && !reaches(resource, "namespace", namespace)) return [];

  const sources = [resource, ...pkg.resources.filter(({ name }) => name === own(STANDS_IN_FOR, resource.name))];
  const prefixes = resource.name.startsWith("Key") ? outermost(keys ?? (prefix ? [prefix] : [])) : [prefix];
  const lists = sources.flatMap((source) =>
    prefixes.map((prefix) => listObjects(source, { namespace, partition, prefix, asSpec: spec }, context)),
  );
  const listed = (await Promise.all(lists)).flat();
  return isNamespace && isOneNamespace ? listed.filter(({ name }) => name === namespace) : listed;
}

/** Whether a type's list gives the objects of this namespace or partition. One with no such filter gives the default's. */
const reaches = (resource: Resource<unknown>, scope: string, name: string): boolean =>
  scope in (resource.filters ?? {}) || (name === "default" && scope in resource.inputs);

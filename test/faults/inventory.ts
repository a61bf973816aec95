/** What a cluster holds, asked straight from its API and not through the provider. */
import type { Agent } from "../support/agents.ts";
import { fetchStored } from "../support/lifecycle.ts";
import type { Product } from "./catalogue.ts";

const CONFIG_KINDS = [
  ...["service-defaults", "service-resolver", "service-router", "service-splitter", "service-intentions"],
  ...["proxy-defaults", "mesh", "exported-services", "ingress-gateway", "terminating-gateway"],
];

const LISTS: Record<Product, string[]> = {
  nomad: [
    ...["acl/policies", "acl/roles", "acl/tokens", "acl/auth-methods", "acl/binding-rules"],
    ...["namespaces", "node/pools", "vars", "jobs", "volumes?type=csi", "volumes?type=host"],
  ],
  consul: [
    ...["acl/policies", "acl/roles", "acl/tokens", "acl/auth-methods", "acl/binding-rules"],
    ...["kv/?recurse", "query", "peerings", "catalog/nodes", "agent/services", "catalog/services", "health/state/any"],
    ...CONFIG_KINDS.map((kind) => `config/${kind}`),
  ],
};

/** One line for each object, such as `acl/roles 5e52a099-…`. */
export async function inventory(product: Product, agent: Agent): Promise<string[]> {
  const linesOf = async (list: string) => {
    const found = (await fetchStored(agent, `/v1/${list}`)) ?? [];
    const ids = Array.isArray(found)
      ? found.map((it) => it.AccessorID || it.ID || it.CheckID || it.Name || it.Path || it.Key || it.Node || it.Kind)
      : Object.keys(found);
    return ids.map((id) => `${list} ${id}`);
  };
  return (await Promise.all(LISTS[product].map(linesOf))).flat().sort();
}

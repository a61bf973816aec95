/** The resource IDs of these types leave out a part of the object's name, or run its parts together. */
import type { Context } from "../model/context.ts";
import type { BareIds } from "../model/package.ts";
import { type Bag, isZero } from "../model/value.ts";
import { type ApiNode, externalNodes, visibleNode } from "./catalog/api.ts";
import type { ConsulClient } from "./client/client.ts";

const fromState = (reason: string) =>
  new Error(`${reason}. To take it from Terraform's state, run \`steppe import consul --from terraform.tfstate\``);

/** The ID of a node is `<name>-<address>`, and both may hold dashes. */
async function nodesWithId(id: string, args: Bag, { client }: Context<ConsulClient>): Promise<string[]> {
  const nodes = await client.in(args).list<ApiNode>("/v1/catalog/nodes");
  return nodes.filter(({ Node, Address }) => `${Node}-${Address}` === id).map(({ Node }) => Node);
}

export const bareIds: BareIds<ConsulClient> = {
  Node: nodesWithId,
  CatalogEntry: (id, args, context) => nodesWithId(id.replace(/-\[.*\]$/s, ""), args, context),
  async Service(id, args, context) {
    if (id.includes("/") || args.node) return [];
    const client = context.client.in(args);
    const onNode = async (node: string) =>
      (await visibleNode(client, node))?.services.has(id) ? [`${node.replaceAll("/", "%2F")}/${id}`] : [];
    return (await Promise.all((await externalNodes(client)).map(onNode))).flat();
  },
  async Keys(id, args) {
    if (id === "consul" && isZero(args))
      throw fromState("every consul_keys has this ID in Terraform, so it names no keys");
    return [];
  },
  async ConfigEntryV2ExportedServices(id, args) {
    if (!id.includes("/") && isZero(args))
      throw fromState("the import ID has the form [<partition>/<namespace>/]<kind>/<name>");
    return [];
  },
};

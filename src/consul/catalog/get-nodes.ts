import { fromApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { defineFunction } from "../define.ts";
import type { ApiNode } from "./api.ts";
import { nodeFields, nodeQueryOptions, queryFor } from "./query.ts";

export const getNodes = defineFunction({
  name: "getNodes",
  description: "Lists the nodes in the catalog.",
  example: { queryOptions: [{ nodeMeta: { rack: "a" } }] },
  inputs: { queryOptions: nodeQueryOptions },
  outputs: {
    datacenter: f.string("The datacenter that was asked."),
    nodeIds: f.stringList("The nodes' IDs. A node without one gives its name."),
    nodeNames: f.stringList("The nodes' names."),
    nodes: f.objectList("The nodes.", nodeFields),
  },

  async call({ queryOptions }, { client }) {
    const { consul, datacenter, ...options } = await queryFor(client, queryOptions);
    const found = await consul.list<ApiNode>("/v1/catalog/nodes", options);
    const nodes = found.map((node) => ({ ...fromApi(nodeFields, node), id: node.ID || node.Node }));
    const [nodeIds, nodeNames] = [nodes.map(({ id }) => id), found.map(({ Node }) => Node)];
    return { id: `catalog-nodes-${datacenter}`, datacenter, nodes, nodeIds, nodeNames };
  },
});

export const getCatalogNodes = { ...getNodes, name: "getCatalogNodes", deprecated: "Use getNodes instead." };

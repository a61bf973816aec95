import * as f from "../../model/fields.ts";
import { filter, getAll } from "../client/lookup.ts";
import { defineFunction } from "../define.ts";
import { nodeFields } from "./node-fields.ts";

const node = {
  id: f.string("The node's ID."),
  address: f.string("Its IP address."),
  version: f.string("Its version of Nomad."),
  ...nodeFields,
};

export const getNodes = defineFunction({
  name: "getNodes",
  description: "Lists client nodes.",
  example: { filter: 'Status == "ready"', resources: true },
  inputs: {
    prefix: f.string("Keeps the nodes whose ID starts with this even number of digits."),
    filter,
    os: f.boolean("Puts the operating system's name into `attributes`."),
    resources: f.boolean("Fills in `nodeResources` and `reservedResources`."),
  },
  outputs: { nodes: f.objectList("The nodes.", node) },

  call: async (query, { client }) => ({ nodes: await getAll(client, node, "/v1/nodes", query) }),
});

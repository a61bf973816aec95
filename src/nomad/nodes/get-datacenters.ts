import * as f from "../../model/fields.ts";
import { defineFunction } from "../define.ts";

export const getDatacenters = defineFunction({
  name: "getDatacenters",
  description: "Lists the datacenters that have nodes.",
  example: { ignoreDownNodes: true },
  inputs: {
    prefix: f.string("Keeps the datacenters whose name starts with this."),
    ignoreDownNodes: f.boolean("Leaves out the datacenters whose nodes are all down."),
  },
  outputs: { datacenters: f.stringList("Their names, in order.") },

  async call({ prefix = "", ignoreDownNodes }, { client }) {
    const nodes = await client.list<{ Datacenter: string; Status: string }>("/v1/nodes");
    const names = nodes
      .filter(({ Status }) => !ignoreDownNodes || Status !== "down")
      .map(({ Datacenter }) => Datacenter);
    return { datacenters: [...new Set(names)].filter((name) => name.startsWith(prefix)).sort() };
  },
});

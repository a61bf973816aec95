import * as f from "../../model/fields.ts";
import { defineFunction } from "../define.ts";

export const getDatacenters = defineFunction({
  name: "getDatacenters",
  description: "Lists the datacenters that the cluster knows.",
  example: {},
  inputs: {},
  outputs: { datacenters: f.stringList("Their names, nearest first.") },

  call: async (_, { client }) => ({ id: "-", datacenters: await client.list<string>("/v1/catalog/datacenters") }),
});

import * as f from "../../model/fields.ts";
import { defineFunction } from "../define.ts";

export const getRegions = defineFunction({
  name: "getRegions",
  description: "Lists the regions of the federation.",
  example: {},
  inputs: {},
  outputs: { regions: f.stringList("Their names.") },

  call: async (_, { client }) => ({ regions: await client.list<string>("/v1/regions") }),
});

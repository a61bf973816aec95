import * as f from "../../model/fields.ts";
import { defineFunction } from "../define.ts";

export const getNamespaces = defineFunction({
  name: "getNamespaces",
  description: "Lists the namespaces.",
  example: {},
  inputs: {},
  outputs: { namespaces: f.stringList("Their names.") },

  async call(_, { client }) {
    return { namespaces: (await client.list<{ Name: string }>("/v1/namespaces")).map(({ Name }) => Name) };
  },
});

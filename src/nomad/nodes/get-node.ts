import { path } from "../../http/path.ts";
import * as f from "../../model/fields.ts";
import { byName, getOne } from "../client/lookup.ts";
import { defineFunction } from "../define.ts";
import { nodeFields } from "./node-fields.ts";

const outputs = {
  ...nodeFields,
  httpAddr: f.string("The address of its HTTP API."),
  meta: f.stringMap("Its labels."),
  hostVolumes: byName("Its host volumes.", "The volume's name.", {
    id: f.string("The ID of a dynamic volume."),
    path: f.string("Its path on the node."),
    readOnly: f.boolean("Whether it can only be read."),
  }),
};

export const getNode = defineFunction({
  name: "getNode",
  description: "Reads a client node.",
  example: { nodeId: "5f0c9d1e-7b1a-4c52-9e0d-2a6b8c3f4d71" },
  inputs: { nodeId: f.string("The node's ID.").required() },
  outputs,

  async call({ nodeId: id }, { client }) {
    return { id, ...(await getOne(client, outputs, path`/v1/node/${id}`, `node with the ID "${id}"`)) };
  },
});

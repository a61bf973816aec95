import * as f from "../../model/fields.ts";
import { filter, getAll } from "../client/lookup.ts";
import { defineFunction } from "../define.ts";
import { poolSummary } from "./get-node-pool.ts";

const pool = { name: f.string("The pool's name."), ...poolSummary };

export const getNodePools = defineFunction({
  name: "getNodePools",
  description: "Lists node pools.",
  example: { filter: 'Meta.team == "data"' },
  inputs: { prefix: f.string("Keeps the pools whose name starts with this."), filter },
  outputs: { nodePools: f.objectList("The pools.", pool) },

  call: async (query, { client }) => ({ nodePools: await getAll(client, pool, "/v1/node/pools", query) }),
});

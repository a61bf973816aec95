import * as f from "../../model/fields.ts";
import { block, getOne } from "../client/lookup.ts";
import { defineFunction } from "../define.ts";
import { poolFields, poolScheduling, poolUrl } from "./node-pool.ts";

export const poolSummary = {
  ...poolFields,
  schedulerConfigs: block("Scheduling that differs from the cluster's.", poolScheduling).api("SchedulerConfiguration"),
};

export const getNodePool = defineFunction({
  name: "getNodePool",
  description: "Reads a node pool.",
  example: { name: "gpu" },
  inputs: { name: f.string("The pool's name.").required() },
  outputs: poolSummary,

  async call({ name }, { client }) {
    return { id: name, ...(await getOne(client, poolSummary, poolUrl(name), `node pool "${name}"`)) };
  },
});

import { fromApi } from "../../model/api.ts";
import { defineFunction } from "../define.ts";
import { readScheduler, schedulerFields } from "./scheduler-config.ts";

export const getSchedulerPolicy = defineFunction({
  name: "getSchedulerPolicy",
  description: "Reads the region's scheduler settings.",
  example: {},
  inputs: {},
  outputs: schedulerFields,

  call: async (_, { client }) => fromApi(schedulerFields, await readScheduler(client)),
});

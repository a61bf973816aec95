import { fromApi } from "../../model/api.ts";
import { stringMaps } from "../client/lookup.ts";
import { defineFunction } from "../define.ts";

const KEYS = ["ID", "JobID", "JobVersion", "Status", "StatusDescription"];

const outputs = { deployments: stringMaps("The deployments", Object.fromEntries(KEYS.map((key) => [key, key]))) };

export const getDeployments = defineFunction({
  name: "getDeployments",
  description: "Lists the deployments in the namespace that `NOMAD_NAMESPACE` names, or else in `default`.",
  example: {},
  inputs: {},
  outputs,

  call: async (_, { client }) => fromApi(outputs, { Deployments: await client.list("/v1/deployments") }),
});

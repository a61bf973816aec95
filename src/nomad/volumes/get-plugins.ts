import { fromApi } from "../../model/api.ts";
import { stringMaps } from "../client/lookup.ts";
import { defineFunction } from "../define.ts";
import { volumeType } from "./csi-fields.ts";

export const healthKeys = {
  controller_required: "ControllerRequired",
  controllers_healthy: "ControllersHealthy",
  controllers_expected: "ControllersExpected",
  nodes_healthy: "NodesHealthy",
  nodes_expected: "NodesExpected",
};

const outputs = {
  plugins: stringMaps("The plugins", { id: "ID", provider: "Provider", ...healthKeys }),
};

export const getPlugins = defineFunction({
  name: "getPlugins",
  description: "Lists the CSI plugins.",
  example: {},
  inputs: { type: volumeType.describe("The kind of plugin.") },
  outputs,

  async call({ type }, { client }) {
    return fromApi(outputs, { Plugins: await client.list("/v1/plugins", { query: { type } }) });
  },
});

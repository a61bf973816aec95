import { path } from "../../http/path.ts";
import { poller } from "../../http/poll.ts";
import { fromApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { byName } from "../client/lookup.ts";
import { defineFunction } from "../define.ts";
import { pluginHealth } from "./csi-fields.ts";

const outputs = {
  ...pluginHealth,
  pluginProviderVersion: f.string("The plugin's version.").api("Version"),
  nodes: byName("The nodes that run it.", "The node's ID.", {
    healthy: f.boolean("Whether the plugin is healthy there."),
    healthyDescription: f.string("More about its health.").api("HealthDescription"),
  }),
};

export const getPlugin = defineFunction({
  name: "getPlugin",
  description: "Reads a CSI plugin, and can wait for it.",
  example: { pluginId: "ebs", waitForHealthy: true },
  inputs: {
    pluginId: f.string("The plugin's ID.").required(),
    waitForRegistration: f.boolean("Waits until Nomad knows the plugin.").default(false),
    waitForHealthy: f.boolean("Waits until it runs, and all of its instances are healthy.").default(false),
  },
  outputs,

  async call({ pluginId: id, waitForRegistration, waitForHealthy }, context) {
    const pause = poller(context, Number.POSITIVE_INFINITY);
    while (true) {
      const plugin = fromApi(outputs, await context.client.find<object>(path`/v1/plugin/csi/${id}`));
      const { controllersHealthy = 0, controllersExpected = 0, nodesHealthy = 0, nodesExpected = 0 } = plugin ?? {};
      // A system job expects no instances until its first one is placed.
      const isHealthy =
        controllersHealthy >= controllersExpected &&
        nodesHealthy >= nodesExpected &&
        controllersHealthy + nodesHealthy > 0;
      if (plugin && (isHealthy || !waitForHealthy)) return { id, ...plugin };

      const obstacle = plugin
        ? `CSI plugin "${id}" has ${controllersHealthy} of ${controllersExpected} controllers and ${nodesHealthy} of ${nodesExpected} nodes healthy`
        : `there is no CSI plugin "${id}"`;
      if (!waitForRegistration && !waitForHealthy) throw new Error(obstacle);
      await pause(obstacle);
    }
  },
});

import { namespaceFilter } from "../client/namespaced.ts";
import { defineResource } from "../define.ts";
import { hostVolumeFields, hostVolumeHandlers, hostVolumeStatus, readHostVolume } from "./host.ts";
import { policyOverride } from "./shared.ts";

const { name, namespace, nodeId, hostPath, capacity, capabilities, parameters, pluginId, nodePool, constraints } =
  hostVolumeFields;

const inputs = {
  name,
  namespace,
  nodeId: nodeId.describe("The node that it is on. It cannot be changed.").required(),
  hostPath: hostPath.describe("Its path on the node, which must exist.").required(),
  capacity,
  capabilities,
  parameters,
  policyOverride,
};

export const dynamicHostVolumeRegistration = defineResource({
  name: "DynamicHostVolumeRegistration",
  description: "Makes a path on one node a volume for jobs. Deleting it leaves the data.",
  since: "1.10",
  example: {
    name: "archive",
    nodeId: "5f0c9d1e-7b1a-4c52-9e0d-2a6b8c3f4d71",
    hostPath: "/srv/archive",
    capabilities: [{ accessMode: "single-node-reader-only", attachmentMode: "file-system" }],
  },
  importId: "<id>@<namespace>",
  inputs,
  outputs: { pluginId: pluginId.stable(), nodePool, constraints: constraints.stable(), ...hostVolumeStatus },
  filters: namespaceFilter,

  ...hostVolumeHandlers("register", inputs),
  async read(known, context) {
    const volume = await readHostVolume(known, context);
    if (volume?.pluginId) {
      context.log.warn(
        "A plugin made this volume, so deleting it destroys the data. Manage it as a DynamicHostVolume.",
      );
    }
    return volume;
  },
});

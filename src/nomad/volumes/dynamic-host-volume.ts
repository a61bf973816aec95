import { namespaceFilter } from "../client/namespaced.ts";
import { defineResource } from "../define.ts";
import { hostVolumeFields, hostVolumeHandlers, hostVolumeStatus } from "./host.ts";
import { bytesOf, checkCapacityRange, policyOverride } from "./shared.ts";

const { hostPath, capacity, pluginId, nodeId, nodePool, ...common } = hostVolumeFields;

const inputs = {
  ...common,
  pluginId: pluginId.describe("The host volume plugin that makes it, such as `mkdir`.").required(),
  nodeId: nodeId.describe("The node to make it on. Nomad picks one otherwise.").computed().replaces(),
  nodePool: nodePool.describe("The node pool to pick a node from. It cannot be changed.").computed(),
  policyOverride,
};

export const dynamicHostVolume = defineResource({
  name: "DynamicHostVolume",
  description: "Storage that a plugin makes on one node. Deleting it destroys the data.",
  since: "1.10",
  example: {
    name: "uploads",
    pluginId: "mkdir",
    capabilities: [{ accessMode: "single-node-writer", attachmentMode: "file-system" }],
  },
  importId: "<id>@<namespace>",
  importing: {
    warning: () => "Nomad destroys its data when it is deleted, so keep it protected or set retainOnDelete",
  },
  inputs,
  outputs: { hostPath: hostPath.stable(), capacity, ...hostVolumeStatus },
  filters: namespaceFilter,

  check: (volume) => [
    ...checkCapacityRange(volume),
    bytesOf(volume.capacityMin) > 0 && bytesOf(volume.capacityMax) === 0 && "capacityMin needs capacityMax",
  ],
  ...hostVolumeHandlers("create", inputs),
});

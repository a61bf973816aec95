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

const handlers = hostVolumeHandlers("register", inputs);

const PLUGIN_MADE =
  "A plugin made this volume, and Nomad destroys the data of such a volume with it, so a registration never deletes it. " +
  "Run `pulumi state delete` on this resource, and import the volume as a DynamicHostVolume.";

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

  ...handlers,
  async read(known, context) {
    const volume = await readHostVolume(known, context);
    if (volume?.pluginId) context.log.warn(PLUGIN_MADE);
    return volume;
  },
  async delete(old, context) {
    if ((await readHostVolume(old, context))?.pluginId) throw new Error(PLUGIN_MADE);
    await handlers.delete(old, context);
  },
});

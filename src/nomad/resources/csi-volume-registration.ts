import { defineResource } from "../define.ts";
import { namespaceFilter } from "../namespaced.ts";
import { listCsiVolumes, registrationHandlers } from "../volumes/csi.ts";
import { capacityInputs, capacityOutputs, registrationInputs, statusOutputs } from "../volumes/csi-fields.ts";
import { checkCapacityRange } from "../volumes/shared.ts";

export const csiVolumeRegistration = defineResource({
  name: "CsiVolumeRegistration",
  description: "Makes storage that already exists a CSI volume for jobs. Deleting it leaves the data.",
  example: {
    volumeId: "db",
    pluginId: "ebs",
    externalId: "vol-0a1b2c3d",
    capabilities: [{ accessMode: "single-node-writer", attachmentMode: "file-system" }],
  },
  importId: "<volumeId>@<namespace>",
  inputs: { ...registrationInputs, ...capacityInputs, capabilities: registrationInputs.capabilities.computed() },
  outputs: { ...capacityOutputs, ...statusOutputs },
  filters: namespaceFilter,

  check: checkCapacityRange,
  ...registrationHandlers,
  list: ({ namespace }, { client }) => listCsiVolumes(client, namespace, "registered"),
});

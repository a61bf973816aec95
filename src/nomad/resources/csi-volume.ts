import { defineResource } from "../define.ts";
import { namespaceFilter } from "../namespaced.ts";
import { creationHandlers, listCsiVolumes } from "../volumes/csi.ts";
import { capacityOutputs, context, creationInputs, externalId, statusOutputs } from "../volumes/csi-fields.ts";

export const csiVolume = defineResource({
  name: "CsiVolume",
  description: "Storage that a CSI plugin makes. Deleting or replacing it destroys the data.",
  example: {
    volumeId: "db",
    pluginId: "ebs",
    capacityMin: "10GiB",
    capabilities: [{ accessMode: "single-node-writer", attachmentMode: "file-system" }],
  },
  importId: "<volumeId>@<namespace>",
  inputs: creationInputs,
  outputs: { externalId: externalId.stable(), context, ...capacityOutputs, ...statusOutputs },
  filters: namespaceFilter,

  ...creationHandlers,
  list: ({ namespace }, { client }) => listCsiVolumes(client, namespace, "created"),
});

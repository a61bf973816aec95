import { defineResource } from "../define.ts";
import { creationHandlers, csiLister } from "./csi.ts";
import {
  capacityOutputs,
  context,
  creationExample,
  creationInputs,
  csiFilters,
  externalId,
  statusOutputs,
} from "./csi-fields.ts";

export const csiVolume = defineResource({
  name: "CsiVolume",
  description: "Storage that a CSI plugin makes. Deleting or replacing it destroys the data.",
  example: creationExample,
  importId: "<volumeId>@<namespace>",
  inputs: creationInputs,
  outputs: { externalId: externalId.stable(), context, ...capacityOutputs, ...statusOutputs },
  filters: csiFilters,

  ...creationHandlers,
  list: csiLister("created"),
});

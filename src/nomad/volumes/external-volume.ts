import { defineResource } from "../define.ts";
import { creationHandlers } from "./csi.ts";
import { creationExample, creationInputs, statusOutputs, volumeType } from "./csi-fields.ts";

export const externalVolume = defineResource({
  name: "ExternalVolume",
  description: "Storage that a CSI plugin makes. Deleting or replacing it destroys the data.",
  deprecated: "Use CsiVolume, which does the same.",
  example: creationExample,
  importId: "<volumeId>@<namespace>",
  importing: { partOf: "CsiVolume" },
  inputs: { ...creationInputs, type: volumeType },
  outputs: statusOutputs,

  ...creationHandlers,
  list: async () => [],
});

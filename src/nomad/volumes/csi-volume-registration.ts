import { defineResource } from "../define.ts";
import { csiLister, registrationHandlers } from "./csi.ts";
import { checkCsiSecrets } from "./csi-changes.ts";
import {
  capacityInputs,
  capacityOutputs,
  csiFilters,
  registrationExample,
  registrationInputs,
  statusOutputs,
} from "./csi-fields.ts";
import { checkCapacityRange } from "./shared.ts";

export const csiVolumeRegistration = defineResource({
  name: "CsiVolumeRegistration",
  description: "Makes storage that already exists a CSI volume for jobs. Deleting it leaves the data.",
  example: registrationExample,
  importId: "<volumeId>@<namespace>",
  // Deleting a registration leaves the storage, so it is the safer type to import.
  importing: { alsoTakes: "CsiVolume" },
  inputs: { ...registrationInputs, ...capacityInputs, capabilities: registrationInputs.capabilities.computed() },
  outputs: { ...capacityOutputs, ...statusOutputs },
  filters: csiFilters,

  check: (volume) => [...checkCapacityRange(volume), ...checkCsiSecrets(volume)],
  ...registrationHandlers,
  list: csiLister("registered"),
});

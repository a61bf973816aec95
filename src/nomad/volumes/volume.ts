import type { Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import { isZero } from "../../model/value.ts";
import { defineResource } from "../define.ts";
import { registrationHandlers } from "./csi.ts";
import { checkCsiSecrets } from "./csi-changes.ts";
import { registrationExample, registrationInputs, statusOutputs, volumeType } from "./csi-fields.ts";
import { capability } from "./shared.ts";

const inputs = {
  ...registrationInputs,
  type: volumeType,
  accessMode: f.string("The access mode of its only capability.").deprecated("use capabilities."),
  attachmentMode: capability.attachmentMode.optional().deprecated("use capabilities."),
};

type Inputs = Values<typeof inputs>;

/** The two deprecated inputs spell one capability. */
function withCapabilities<V extends Inputs>(volume: V): V {
  const { accessMode, attachmentMode } = volume;
  return accessMode && attachmentMode ? { ...volume, capabilities: [{ accessMode, attachmentMode }] } : volume;
}

/** Gives the first capability back in the spelling that the program uses. */
function spelledAs<L extends Pick<Inputs, "capabilities">>({ accessMode }: Partial<Inputs>, live: L | undefined) {
  const [first, ...others] = live?.capabilities ?? [];
  return live && accessMode ? { ...live, ...first, capabilities: others } : live;
}

export const volume = defineResource({
  name: "Volume",
  description: "Makes storage that already exists a CSI volume for jobs. Deleting it leaves the data.",
  deprecated: "Use CsiVolumeRegistration, which does the same.",
  example: registrationExample,
  importId: "<volumeId>@<namespace>",
  importing: { partOf: "CsiVolumeRegistration" },
  inputs,
  outputs: statusOutputs,

  check: ({ capabilities, accessMode, attachmentMode, ...volume }) => [
    ...checkCsiSecrets(volume),
    (isZero(capabilities) ? !accessMode || !attachmentMode : Boolean(accessMode || attachmentMode)) &&
      "give either capabilities, or both accessMode and attachmentMode",
  ],
  ...registrationHandlers,
  preview: (wanted, old, context) => registrationHandlers.preview(withCapabilities(wanted), old, context),
  async write(wanted, context) {
    const old = context.old && withCapabilities(context.old);
    return spelledAs(wanted, await registrationHandlers.write(withCapabilities(wanted), { ...context, old }));
  },
  read: async (known, context) => spelledAs(known, await registrationHandlers.read(known, context)),
  list: async () => [],
});

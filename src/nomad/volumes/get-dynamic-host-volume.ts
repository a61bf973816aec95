import * as f from "../../model/fields.ts";
import { defineFunction } from "../define.ts";
import { hostVolumeFields, hostVolumeStatus, readHostVolume } from "./host.ts";

const { namespace, ...fields } = hostVolumeFields;

export const getDynamicHostVolume = defineFunction({
  name: "getDynamicHostVolume",
  description: "Reads a dynamic host volume.",
  since: "1.10",
  example: { id: "9d4a2c7e-1f60-4b83-8c5d-e3a7b0f19246" },
  inputs: {
    id: f.string("The volume's ID.").required(),
    namespace: namespace.describe("The namespace that holds it."),
  },
  outputs: { ...fields, name: f.string("The name by which jobs ask for it."), ...hostVolumeStatus },

  async call({ id, namespace }, context) {
    const volume = await readHostVolume({ id, namespace }, context);
    if (!volume) throw new Error(`there is no dynamic host volume with the ID "${id}" in namespace "${namespace}"`);
    return volume;
  },
});

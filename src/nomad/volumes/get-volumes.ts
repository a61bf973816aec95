import { fromApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { stringMaps } from "../client/lookup.ts";
import { namespaceField } from "../client/namespaced.ts";
import { defineFunction } from "../define.ts";
import { volumeType } from "./csi-fields.ts";
import { healthKeys } from "./get-plugins.ts";

const outputs = {
  volumes: stringMaps("The volumes", {
    id: "ID",
    namespace: "Namespace",
    name: "Name",
    external_id: "ExternalID",
    access_mode: "AccessMode",
    attachment_mode: "AttachmentMode",
    // Programs for the bridged provider use this misspelling.
    attachement_mode: "AttachmentMode",
    schedulable: "Schedulable",
    plugin_id: "PluginID",
    plugin_provider: "Provider",
    ...healthKeys,
  }),
};

export const getVolumes = defineFunction({
  name: "getVolumes",
  description: "Lists CSI volumes.",
  example: { pluginId: "ebs" },
  inputs: {
    type: volumeType,
    namespace: namespaceField.describe("The namespace to look in; `*` is all of them."),
    nodeId: f.string("Keeps the volumes that allocations on this node use."),
    pluginId: f.string("Keeps the volumes of this plugin."),
  },
  outputs,

  async call({ type, namespace, nodeId, pluginId }, { client }) {
    const query = { type, namespace, node_id: nodeId, plugin_id: pluginId };
    return fromApi(outputs, { Volumes: await client.list("/v1/volumes", { query }) });
  },
});

/** The fields from which the four CSI resources pick. */

import * as f from "../../model/fields.ts";
import { writeOnlyForm } from "../../model/write-only.ts";
import { namespaceField, namespaceFilter } from "../client/namespaced.ts";
import { atLeastOne, capability, policyOverride } from "./shared.ts";

type Segments = { Segments: Record<string, string> | null } | null;

const segments = f.stringMap("The plugin's labels for one place, such as a zone or a rack.");

const topologies = (description: string) =>
  f
    .object(description, { topologies: f.objectList("The places.", { segments: segments.required() }).required() })
    .convert<Segments[]>({
      toApi: ({ topologies }) => topologies.map(({ segments }) => ({ Segments: segments })),
      fromApi: (places) =>
        places.length > 0 ? { topologies: places.map((place) => ({ segments: place?.Segments ?? {} })) } : undefined,
    });

const required = topologies("The places from which it must be reachable.");
const preferred = topologies("The places to try first.");

export const commonInputs = {
  volumeId: f.string("The ID by which jobs ask for it.").required().replaces().api("ID"),
  namespace: namespaceField,
  name: f.name("The name that the plugin is given. It cannot be changed."),
  pluginId: f.string("The CSI plugin that manages it.").required().replaces(),
  capabilities: f.objectSet("The ways in which jobs may use it.", capability).api("RequestedCapabilities"),
  mountOptions: f.object("How it is mounted. This cannot be changed while it is in use.", {
    fsType: f.string("The file system, such as `ext4`.").api("FSType"),
    mountFlags: f.stringList("Flags for the mount. Nomad never gives them back."),
    ...writeOnlyForm("mountFlags", f.stringList("Flags for the mount.")),
  }),
  parameters: f.stringMap("Settings for the plugin. They cannot be changed."),
  secrets: f.stringMap("Credentials for the plugin. Nomad never gives them back.").secret().unreadable(),
  ...writeOnlyForm("secrets", f.stringMap("Credentials for the plugin.")),
  policyOverride,
};

export const capacityInputs = {
  capacityMin: f.size("The least size, such as `10GiB`. Raising it expands the volume.").api("RequestedCapacityMin"),
  capacityMax: f.size("The greatest size. It cannot be less than the present one.").api("RequestedCapacityMax"),
};

// The origin is never read back: a program that leaves it out after an import must not replace the volume.
export const creationInputs = {
  ...commonInputs,
  ...capacityInputs,
  capabilities: commonInputs.capabilities.required().validate(atLeastOne),
  snapshotId: f.string("The storage provider's ID of a snapshot to start from.").unreadable().replaces(),
  cloneId: f.string("The storage provider's ID of a volume to start as a copy of.").unreadable().replaces(),
  topologyRequest: f.object("Where to make it.", { required, preferred }).replaces().api("RequestedTopologies"),
};

export const externalId = f.string("The storage provider's ID for it.");
export const context = f.stringMap("What the plugin needs to know to mount it.");

export const registrationInputs = {
  ...commonInputs,
  externalId: externalId.required().replaces(),
  context,
  topologyRequest: f.object("Where it is.", { required }).replaces().api("RequestedTopologies"),
  deregisterOnDestroy: f.boolean("Set it to false to leave the volume registered on delete.").default(true).local(),
};

export const volumeType = f.string("The kind of volume.").oneOf("csi").default("csi").local();

export const pluginHealth = {
  controllerRequired: f.boolean("Whether the plugin needs a controller."),
  controllersExpected: f.integer("How many controllers the plugin should have."),
  controllersHealthy: f.integer("How many of its controllers are healthy."),
  nodesExpected: f.integer("How many nodes should run the plugin."),
  nodesHealthy: f.integer("On how many nodes it is healthy."),
  pluginProvider: f.string("The name that the plugin gives itself.").api("Provider"),
};

export const statusOutputs = {
  __secretsUnknown: f.boolean().internal(),
  ...pluginHealth,
  pluginProviderVersion: f.string("The plugin's version.").api("ProviderVersion"),
  schedulable: f.boolean("Whether the plugin is healthy enough for jobs to use the volume."),
  topologies: f.objectList("The places from which it is reachable.", { segments }).stable(),
};

export const capacityOutputs = {
  capacity: f.integer("Its size in bytes; zero if that is not known."),
  capacityMinBytes: f.integer("The least size that was asked for, in bytes.").api("RequestedCapacityMin"),
  capacityMaxBytes: f.integer("The greatest size that was asked for, in bytes.").api("RequestedCapacityMax"),
};

export const csiFilters = {
  ...namespaceFilter,
  bySize: f
    .boolean("Lists every volume that has a size as a `CsiVolume`, although it may be an expanded registration.")
    .default(false),
};

const example = {
  volumeId: "db",
  pluginId: "ebs",
  capabilities: [{ accessMode: "single-node-writer", attachmentMode: "file-system" as const }],
};
export const creationExample = { ...example, capacityMin: "10GiB" };
export const registrationExample = { ...example, externalId: "vol-0a1b2c3d" };

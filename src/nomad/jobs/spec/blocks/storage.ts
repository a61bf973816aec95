/** Disks, volumes and the plugins that serve them. */
import * as f from "../../../../model/fields.ts";
import { block } from "../block.ts";
import { exactDuration, label } from "../kinds.ts";

export const ephemeralDisk = block("EphemeralDisk", "The scratch space that a group's tasks share.", {
  size: f.integer("The MiB that scheduling sets aside.").assumed(300).api("SizeMB"),
  sticky: f.boolean("Try to keep a replacement on the same node, with the same data."),
  migrate: f.boolean("Try to carry the data along to another node. It implies `sticky`."),
});

const mountOptions = block("MountOptions", "How a CSI volume's file system is mounted.", {
  fsType: f.string("The file system, such as `ext4`.").api("FSType"),
  mountFlags: f.stringList("Flags for `mount`, such as `noatime`.").keepsZero(),
});

export const volume = block("Volume", "A volume that a group needs.", {
  name: label("The name by which tasks mount it."),
  type: f.enumeration("The kind of volume.", ["host", "csi"]),
  source: f.string("A host volume's name, or a CSI volume's ID.").required(),
  readOnly: f.boolean("Ask only for reading."),
  sticky: f.boolean("Keep replacements on the very same dynamic host volume.").since("1.10"),
  perAlloc: f.boolean("Give each allocation its own volume, by adding `[<index>]` to `source`."),
  accessMode: f.enumeration("Who may use it at the same time.", [
    "single-node-reader-only",
    "single-node-writer",
    "single-node-single-writer",
    "single-node-multi-writer",
    "multi-node-reader-only",
    "multi-node-single-writer",
    "multi-node-multi-writer",
  ]),
  attachmentMode: f.enumeration("How it appears to tasks.", ["file-system", "block-device"]),
  mountOptions: mountOptions.keepsZero(),
});

const volumeMount = block("VolumeMount", "Where a task sees one of its group's volumes.", {
  volume: f.string("The name of the volume in the group.").required(),
  destination: f.string("The path inside the task.").required(),
  readOnly: f.boolean("Forbid writing."),
  propagationMode: f
    .enumeration("Which way mounts made below it are passed on.", ["private", "host-to-task", "bidirectional"])
    .assumed("private"),
  selinuxLabel: f.string("`z` for content that is shared, `Z` for private content.").api("SELinuxLabel").since("1.8"),
});

export const volumeMounts = f.list("The group's volumes that it mounts.", volumeMount);

export const csiPlugin = block("CsiPlugin", "Makes a task a CSI storage plugin.", {
  id: f.string("The plugin's ID, the same for its controllers and nodes.").required(),
  type: f.enumeration("The part that this task plays.", ["node", "controller", "monolith"]).required(),
  mountDir: f.string("Where in the task Nomad looks for the plugin's socket.").assumed("/csi"),
  stagePublishBaseDir: f.string("Where in the task volumes are staged and published.").assumed("/local/csi"),
  healthTimeout: exactDuration("How long the plugin has to become healthy before it is restarted.").assumed("30s"),
}).api("CSIPluginConfig");

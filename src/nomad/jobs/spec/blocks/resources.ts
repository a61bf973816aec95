/** What a task may use of its node. */
import * as f from "../../../../model/fields.ts";
import { block } from "../block.ts";
import { label } from "../kinds.ts";
import { network } from "./network.ts";
import { placement } from "./placement.ts";

const device = block("Device", "Hardware that a task needs, such as a GPU.", {
  name: label("`<type>`, `<vendor>/<type>` or `<vendor>/<type>/<model>`."),
  count: f.integer("How many are needed.").assumed(1),
  ...placement,
});

const numa = block("Numa", "How cores are chosen among NUMA nodes. Needs Nomad Enterprise.", {
  affinity: f.enumeration("Whether the cores should share a NUMA node.", ["none", "prefer", "require"]).assumed("none"),
  devices: f.stringList("The devices that must be on the same NUMA node as the cores."),
});

export const resources = block(
  "Resources",
  "The CPU, memory and devices that are reserved for a task.",
  {
    cpu: f.integer("CPU time in MHz. It cannot go with `cores`.").assumed(100),
    cores: f.integer("Whole CPU cores, for this task alone."),
    memory: f.integer("Memory in MiB.").assumed(300).api("MemoryMB"),
    memoryMax: f.integer("The MiB that it may reach with oversubscription; -1 for no limit.").api("MemoryMaxMB"),
    secrets: f.integer("The size of the secrets directory in MiB.").api("SecretsMB").since("1.8.3"),
    devices: f.list("The hardware that it needs.", device),
    numa: numa.keepsZero().api("NUMA"),
    networks: f.list("The old place for ports. Prefer the group's `networks`.", network),
  },
  { read: (object) => (object.Cores && !object.CPU ? { ...object, CPU: null } : object), obsolete: ["DiskMB", "IOPS"] },
);

export const logs = block("Logs", "How a task's stdout and stderr are kept.", {
  maxFiles: f.integer("How many files are kept of each stream.").assumed(10),
  maxFileSize: f.integer("The MiB at which a new file is begun.").assumed(10).api("MaxFileSizeMB"),
  disabled: f.boolean("Collect no logs."),
}).api("LogConfig");

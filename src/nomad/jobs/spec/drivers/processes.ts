/** The drivers that start a process on the node. */
import * as f from "../../../../model/fields.ts";
import { contains } from "../../../../model/value.ts";
import { capabilities, count, requiredText, settings, unlessInterpolated } from "./settings.ts";

const INSTEAD = "instead of `driver` and `config`.";

const command = {
  command: requiredText("The program to run."),
  args: f.stringList("Its arguments."),
  workDir: f
    .string("Its working directory, as an absolute path.")
    .validate(unlessInterpolated((path) => /^([\\/]|[a-z]:)/i.test(path), "must be an absolute path")),
};

const namespaceMode = (kind: string) =>
  f
    .string(`\`private\` gives it its own ${kind} namespace, and \`host\` shares the node's.`)
    .validate(unlessInterpolated((mode) => mode === "private" || mode === "host", 'must be "private" or "host"'));

const isolation = { pidMode: namespaceMode("process"), ipcMode: namespaceMode("IPC"), ...capabilities };

export const exec = settings("Exec", `Runs the task as an isolated process, ${INSTEAD}`, { ...command, ...isolation });

export const rawExec = settings("RawExec", `Runs the task as a process with no isolation, ${INSTEAD}`, {
  ...command,
  deniedEnvvars: f.stringList("Environment variables to keep from it. `*` is a wildcard."),
  oomScoreAdj: count("How much sooner than others it is killed when the node runs out of memory."),
  cgroupV1Override: f.stringMap("The cgroup to join for each controller, in place of Nomad's."),
  cgroupV2Override: f.string("The unified cgroup to join, in place of Nomad's."),
}).validate(({ cgroupV1Override, cgroupV2Override }) =>
  cgroupV2Override && contains(cgroupV1Override, (path) => typeof path === "string")
    ? "can override only one version of cgroups"
    : undefined,
);

export const java = settings("Java", `Runs the task in a Java virtual machine, ${INSTEAD}`, {
  jarPath: f.string("The archive to run."),
  class: f.string("The class to run, unless the archive names one."),
  classPath: f.string("Where classes are looked for."),
  jvmOptions: f.stringList("Options for the virtual machine, such as `-Xmx512m`."),
  args: f.stringList("The program's arguments."),
  workDir: f.string("Its working directory, as an absolute path."),
  ...isolation,
}).validate((given) => (given.jarPath || given.class ? undefined : "needs a jar path or a class"));

export const qemu = settings("Qemu", `Runs the task as a QEMU virtual machine, ${INSTEAD}`, {
  imagePath: requiredText("The disk image, which an artifact usually fetches."),
  emulator: f.string("The QEMU program; `qemu-system-x86_64` if left out."),
  machineType: f.string("The machine to emulate, such as `q35`."),
  accelerator: f.string("`kvm`, or `tcg` if left out."),
  driveInterface: f.string("How the disk is attached, such as `virtio`."),
  args: f.stringList("Further arguments for QEMU."),
  gracefulShutdown: f.boolean("Ask the guest to power off before it is killed."),
  guestAgent: f.boolean("Give the guest a socket for QEMU's agent."),
  portMap: f.map("The guest's port for each port label.", f.integer()),
});

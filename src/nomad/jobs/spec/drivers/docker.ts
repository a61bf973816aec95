import { parseDuration } from "../../../../model/duration.ts";
import * as f from "../../../../model/fields.ts";
import { capabilities, count, requiredText, settings, unlessInterpolated } from "./settings.ts";

const auth = settings("DockerAuth", "Credentials for the image's registry.", {
  username: f.string("The account."),
  password: f.string("Its password or token.").secret(),
  serverAddress: f.string("The registry's host, if it is not Docker Hub."),
  email: f.string("The account's address, which registries no longer use."),
});

const device = settings("DockerDevice", "A device of the node that the container may use.", {
  hostPath: f.string("Its path on the node."),
  containerPath: f.string("Its path in the container."),
  cgroupPermissions: f.string("Any of `r`, `w` and `m`; all three if left out."),
});

const logging = settings("DockerLogging", "Where Docker sends the container's output.", {
  type: f.string("The logging driver, such as `journald`."),
  driver: f.string("Another name for `type`."),
  config: f.stringMap("The logging driver's options."),
});

const mount = settings("DockerMount", "Something that is mounted into the container.", {
  type: f.string("`volume`, `bind` or `tmpfs`."),
  source: f.string("The volume's name, or the path on the node."),
  target: f.string("The path in the container."),
  readonly: f.boolean("Forbid writing to it."),
  bindOptions: settings("DockerBindOptions", "For the type `bind`.", {
    propagation: f.string("How mounts below it spread, such as `rshared`."),
  }),
  volumeOptions: settings("DockerVolumeOptions", "For the type `volume`.", {
    noCopy: f.boolean("Leave a new volume empty, instead of filling it from the image."),
    labels: f.stringMap("Labels for a new volume."),
    driverConfig: settings("DockerVolumeDriver", "The plugin that provides the volume.", {
      name: f.string("The plugin's name."),
      options: f.stringMap("Its options."),
    }),
  }),
  tmpfsOptions: settings("DockerTmpfsOptions", "For the type `tmpfs`.", {
    size: f.integer("Its size in bytes."),
    mode: f.integer("Its permissions, as a number."),
  }),
});

export const docker = settings("Docker", "Runs the task as a Docker container, instead of `driver` and `config`.", {
  image: requiredText("The image, such as `redis:7`."),
  command: f.string("The command, in place of the image's."),
  args: f.stringList("Its arguments."),
  entrypoint: f.stringList("The entry point, in place of the image's."),
  workDir: f.string("The working directory in the container."),
  ports: f.stringList("The labels of the group's ports to publish."),
  labels: f.stringMap("Labels for the container."),

  auth,
  authSoftFail: f.boolean("Pull without credentials if the client's helper finds none."),
  forcePull: f.boolean("Pull the image even if the node has it."),
  imagePullTimeout: f
    .string("How long the pull may take; `5m` if left out.")
    .validate(unlessInterpolated((text) => parseDuration(text) !== undefined, 'must be a duration such as "10m"')),
  load: f.string("An archive in the task's `local` directory to load the image from, instead of pulling it."),

  networkMode: f.string("Docker's network, such as `host`. Leave it out when the group's network is `bridge`."),
  networkAliases: f.stringList("Further names for the container on a user-defined network."),
  hostname: f.string("The container's host name."),
  ipv4Address: f.string("Its IPv4 address on a user-defined network."),
  ipv6Address: f.string("Its IPv6 address on a user-defined network."),
  macAddress: f.string("Its MAC address."),
  advertiseIpv6Address: f.boolean("Register services under the container's IPv6 address."),
  dnsServers: f.stringList("The addresses of its name servers."),
  dnsSearchDomains: f.stringList("The domains to try for short names."),
  dnsOptions: f.stringList("Resolver options."),
  extraHosts: f.stringList("Entries for `/etc/hosts`, each as `name:address`."),
  portMap: f.map("The container's port for each label of the task's own network. Prefer `ports`.", f.integer()),

  mounts: f.list("Volumes, directories and memory to mount.", mount).api("mount"),
  volumes: f.stringList("Mounts in the short form `source:target`."),
  volumeDriver: f.string("The plugin that provides `volumes`."),
  devices: f.list("Devices of the node to pass in.", device),
  readonlyRootfs: f.boolean("Forbid writing to the image's files."),
  storageOpt: f.stringMap("Options for Docker's storage driver, such as `size`."),
  shmSize: f.integer("The size of `/dev/shm` in bytes."),

  cpuHardLimit: f.boolean("Hold the container to its CPU share, even when the node is idle."),
  cpuCfsPeriod: f.integer("The microseconds over which that limit is measured."),
  cpusetCpus: f.string("The cores that it may run on, such as `0-3`."),
  memoryHardLimit: f.integer("The most memory that it may use, in MB. The task's `memory` is then a reservation."),
  pidsLimit: f.integer("The most processes that it may have."),
  oomScoreAdj: f.integer("How much sooner than others it is killed when the node runs out of memory."),
  ulimit: f.stringMap("Resource limits by name, each as `limit` or `soft:hard`."),
  sysctl: f.stringMap("Kernel parameters by name."),

  ...capabilities,
  privileged: f.boolean("Give it the node's devices and all capabilities, if the client allows that."),
  securityOpt: f.stringList("Options for AppArmor, SELinux and seccomp."),
  groupAdd: f.stringList("Further groups for the container's user."),
  cgroupns: f.string("`host` or `private`: its cgroup namespace."),
  ipcMode: f.string("Its IPC namespace, such as `host`."),
  pidMode: f.string("`host` shares the node's process namespace."),
  usernsMode: f.string("`host` shares the node's user namespace."),
  utsMode: f.string("`host` shares the node's host name."),
  isolation: f.string("On Windows: `hyperv` or `process`."),
  runtime: f.string("The container runtime, such as `runsc`."),

  init: f.boolean("Run an init process that reaps children and passes on signals."),
  interactive: f.boolean("Keep its standard input open."),
  tty: f.boolean("Give it a terminal."),
  logging,
  healthchecks: settings("DockerHealthchecks", "What to do with the image's own health check.", {
    disable: f.boolean("Turn it off."),
  }),
  containerExistsAttempts: count("How often to try removing a leftover container of the same name."),
});

/**
 * What the server adds to a job as it registers it: constraints, and the tasks and ports of the service mesh.
 * Each is left out only if it is exactly what the server will add again, in the same place. Otherwise it stays in the
 * spec, and the server finds it there.
 */
import { canonicalJson } from "../../../model/json.ts";
import type { Group, JobSpec, Service, Task } from "./blocks/job.ts";
import { except } from "./inherited.ts";

type Constraint = NonNullable<Group["constraints"]>[number];

export const withoutImplied = (job: JobSpec): JobSpec => ({ ...job, groups: job.groups.map(asWritten) });

function asWritten(group: Group): Group {
  const { networks = [] } = group;
  const services = (group.services ?? []).map((service) => withProxyIdentity(service, group));
  const proxies = services.flatMap((service) => proxyTask(service, (networks[0]?.mode ?? "host") === "host"));
  const ports = services.flatMap(proxyPort);
  return except({
    ...group,
    services: group.services && services,
    constraints: withoutTail(group.constraints, groupConstraints(group)),
    networks: group.networks?.map((network) => except({ ...network, ports: withoutTail(network.ports, ports) })),
    tasks: withoutTail(group.tasks, proxies)?.map((task) => {
      const native = services.find((service) => service.connect?.native && (service.task ?? task.name) === task.name);
      const constraints = withoutTail(task.constraints, consulConstraints(task));
      return except({ ...task, constraints }, { kind: native && `connect-native:${native.name}` });
    }),
  });
}

/** Brings the settings of a `sidecarTask`'s unnamed identity back from the proxy's task. */
function withProxyIdentity(service: Service, { tasks }: Group): Service {
  const { connect, name } = service;
  if (!connect?.sidecarTask?.identities?.some((identity) => !identity.name)) return service;
  const proxy = tasks?.find(({ kind }) => kind?.startsWith("connect-") && kind.endsWith(`:${name}`));
  const unnamed = proxy?.identities?.find((identity) => !identity.name);
  const identities = [{ ...unnamed }, ...connect.sidecarTask.identities.filter((identity) => identity.name)];
  return { ...service, connect: { ...connect, sidecarTask: { ...connect.sidecarTask, identities } } };
}

/** Takes off the end of a list as much of `tail` as is there. */
function withoutTail<T>(items: T[] = [], tail: T[]): T[] | undefined {
  let count = 0;
  while (count < tail.length && canonicalJson(items.at(-1 - count)) === canonicalJson(tail.at(-1 - count))) count++;
  return count === items.length ? undefined : items.slice(0, items.length - count);
}

const when = <T>(condition: unknown, ...items: T[]): T[] => (condition ? items : []);
const attribute = (name: string) => `\${attr.${name}}`;
const atLeast = (name: string, version: string): Constraint => ({
  attribute: attribute(name),
  operator: "semver",
  value: `>= ${version}`,
});

const CONSUL = atLeast("consul.version", "1.8.0");
const BRIDGE = ["bridge", "firewall", "host-local", "loopback", "portmap"].map((plugin) =>
  atLeast(`plugins.cni.version.${plugin}`, "0.4.0"),
);
const TRANSPARENT_PROXY = [atLeast("plugins.cni.version.consul-cni", "1.4.2"), atLeast("nomad.version", "1.8.0-dev")];

const isInNomad = ({ provider }: Service) => provider === "nomad";

/** Nomad 1.11.3 adds the first and the last of these again on each registration, so a spec must not have them. */
function groupConstraints({ tasks = [], consul, services = [], networks = [] }: Group): Constraint[] {
  const allServices = [...services, ...tasks.flatMap((task) => task.services ?? [])];
  const providers = new Set(tasks.flatMap(({ secrets = [] }) => secrets.map(({ provider }) => provider)));
  const signals = [...new Set(tasks.flatMap(signalsOf))].sort().join();
  const usesVault = tasks.some(({ vault }) => vault);
  const hasNomadChecks = allServices.some((service) => isInNomad(service) && service.checks);
  const isBridged = networks.some(({ mode }) => mode === "bridge");
  const isTransparent = services.some(({ connect }) => connect?.sidecarService?.proxy?.transparentProxy);
  const hasIdentities =
    allServices.some(({ identity }) => identity) || tasks.some((task) => task.identities?.some(({ name }) => name));
  return [
    ...consulConstraints({ consul }),
    ...when(usesVault, atLeast("vault.version", "0.6.1")),
    ...Array.from(providers, hasSecretsPlugin),
    ...when<Constraint>(signals, { attribute: attribute("os.signals"), operator: "set_contains", value: signals }),
    ...when(allServices.some(isInNomad), { attribute: attribute("nomad.service_discovery"), value: "true" }),
    ...when(hasNomadChecks, atLeast("nomad.version", "1.4.0")),
    ...consulConstraints({ services }),
    ...when(isBridged, ...BRIDGE),
    ...when(isTransparent, ...TRANSPARENT_PROXY),
    ...when(hasIdentities, atLeast("nomad.version", "1.7.0-a")),
  ];
}

const hasSecretsPlugin = (name: string): Constraint => ({
  attribute: attribute(`plugins.secrets.${name}.version`),
  operator: "is_set",
});

const consulConstraints = ({ consul, services = [] }: Pick<Task, "consul" | "services">): Constraint[] => [
  ...when(consul?.partition, { attribute: attribute("consul.partition"), value: consul?.partition }),
  ...when(!services.every(isInNomad), CONSUL),
];

const signalsOf = ({ killSignal, vault, templates = [] }: Task): string[] => [
  ...(killSignal ? [killSignal] : []),
  ...[vault, ...templates].flatMap((each) => when(each?.changeMode === "signal", each?.changeSignal ?? "SIGHUP")),
];

const proxyPort = ({ name, connect }: Service) => [
  ...when(connect?.sidecarService && !connect.sidecarService.port, { name: `connect-proxy-${name}`, to: -1 }),
  ...when(connect?.gateway?.mesh, { name: `connect-mesh-${name}-lan`, to: -1 }),
];

const ENVOY_ARGS = [
  ...["-c", "${NOMAD_SECRETS_DIR}/envoy_bootstrap.json", "-l", "${meta.connect.log_level}"],
  ...["--concurrency", "${meta.connect.proxy_concurrency}", "--disable-hot-restart"],
];
const ENVOY_LIMITS = {
  resources: { cpu: 250, memory: 128 },
  logs: { maxFiles: 2, maxFileSize: 2 },
  shutdownDelay: "5s",
};

function proxyTask({ name, connect = {} }: Service, isOnHostNetwork: boolean): Task[] {
  const { sidecarService, sidecarTask, gateway } = connect;
  const role = sidecarService ? "proxy" : (["ingress", "terminating", "mesh"] as const).find((key) => gateway?.[key]);
  const { tlsMinVersion, tlsMaxVersion, cipherSuites } = gateway?.ingress?.tls ?? {};
  const docker = {
    image: sidecarService ? "${meta.connect.sidecar_image}" : "${meta.connect.gateway_image}",
    args: ENVOY_ARGS,
    ...(gateway && isOnHostNetwork && { network_mode: "host" }),
  };
  return when<Task>(role, {
    name: `connect-${role}-${name}`,
    kind: `connect-${role}:${name}`,
    driver: "docker",
    lifecycle: sidecarService && { hook: "prestart", sidecar: true },
    constraints: [
      CONSUL,
      { attribute: attribute("consul.grpc"), operator: ">", value: "0" },
      ...when(tlsMinVersion || tlsMaxVersion || cipherSuites, atLeast("consul.version", "1.11.2")),
    ],
    ...(sidecarTask ?? ENVOY_LIMITS),
    config: { ...((sidecarTask?.driver ?? "docker") === "docker" && docker), ...sidecarTask?.config },
  });
}

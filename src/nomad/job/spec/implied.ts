/**
 * What the server adds to a job as it registers it: constraints, and the tasks and ports of the service mesh.
 * Each is left out only if it is exactly what the server will add again, in the same place. Otherwise it stays in the
 * spec, which is harmless, since the server never adds one twice.
 */
import { canonicalJson } from "../../../model/json.ts";
import type { Group, JobSpec, Service, Task } from "./blocks/job.ts";
import { except } from "./inherited.ts";

type Constraint = NonNullable<Group["constraints"]>[number];

export const withoutImplied = (job: JobSpec): JobSpec => ({ ...job, groups: job.groups.map(asWritten) });

function asWritten(group: Group): Group {
  const { services = [], networks } = group;
  const tasks = withoutTail(group.tasks, services.flatMap(proxyTask)) ?? group.tasks;
  const ports = services.flatMap(proxyPort);
  return except({
    ...group,
    constraints: withoutTail(group.constraints, groupConstraints(group)),
    networks: networks?.map((network) => except({ ...network, ports: withoutTail(network.ports, ports) })),
    tasks: tasks.map((task) => except({ ...task, constraints: withoutTail(task.constraints, taskConstraints(task)) })),
  });
}

/** Takes off the end of a list as much of `tail` as is there. */
function withoutTail<T>(items: T[] = [], tail: T[]): T[] | undefined {
  let count = 0;
  while (count < tail.length && canonicalJson(items.at(-1 - count)) === canonicalJson(tail.at(-1 - count))) count++;
  return count === items.length ? undefined : items.slice(0, items.length - count);
}

const atLeast = (attribute: string, version: string): Constraint => ({
  attribute: `\${attr.${attribute}}`,
  operator: "semver",
  value: `>= ${version}`,
});

const CONSUL = atLeast("consul.version", "1.8.0");
const BRIDGE = ["bridge", "firewall", "host-local", "loopback", "portmap"].map((plugin) =>
  atLeast(`plugins.cni.version.${plugin}`, "0.4.0"),
);
const TRANSPARENT_PROXY = [atLeast("plugins.cni.version.consul-cni", "1.4.2"), atLeast("nomad.version", "1.8.0-dev")];

const when = <T>(condition: unknown, ...items: T[]): T[] => (condition ? items : []);
const isInConsul = ({ provider }: Service) => provider !== "nomad";

function groupConstraints({ tasks, services = [], networks = [] }: Group): Constraint[] {
  const providers = new Set(tasks.flatMap(({ secrets = [] }) => secrets.map(({ provider }) => provider)));
  const signals = [...new Set(tasks.flatMap(signalsOf))].sort().join();
  const inNomad = [...services, ...tasks.flatMap((task) => task.services ?? [])].filter((each) => !isInConsul(each));
  return [
    ...when(
      tasks.some(({ vault }) => vault),
      atLeast("vault.version", "0.6.1"),
    ),
    ...[...providers].map(
      (name): Constraint => ({ attribute: `\${attr.plugins.secrets.${name}.version}`, operator: "is_set" }),
    ),
    ...when<Constraint>(signals, { attribute: "${attr.os.signals}", operator: "set_contains", value: signals }),
    ...when(inNomad.length, { attribute: "${attr.nomad.service_discovery}", value: "true" }),
    ...when(
      inNomad.some(({ checks }) => checks),
      atLeast("nomad.version", "1.4.0"),
    ),
    ...when(services.some(isInConsul), CONSUL),
    ...when(
      networks.some(({ mode }) => mode === "bridge"),
      ...BRIDGE,
    ),
    ...when(
      services.some(({ connect }) => connect?.sidecarService?.proxy?.transparentProxy),
      ...TRANSPARENT_PROXY,
    ),
  ];
}

const taskConstraints = ({ services = [] }: Task): Constraint[] => when(services.some(isInConsul), CONSUL);

const signalsOf = ({ killSignal, vault, templates = [] }: Task): string[] => [
  ...(killSignal ? [killSignal] : []),
  ...[vault, ...templates].flatMap((each) => when(each?.changeMode === "signal", each?.changeSignal ?? "SIGHUP")),
];

const proxyPort = ({ name, connect }: Service) =>
  when(connect?.sidecarService && !connect.sidecarService.port, { name: `connect-proxy-${name}`, to: -1 });

function proxyTask({ name, connect }: Service): Task[] {
  if (!connect?.sidecarService) return [];
  const { sidecarTask } = connect;
  const config = {
    image: "${meta.connect.sidecar_image}",
    args: [
      ...["-c", "${NOMAD_SECRETS_DIR}/envoy_bootstrap.json", "-l", "${meta.connect.log_level}"],
      ...["--concurrency", "${meta.connect.proxy_concurrency}", "--disable-hot-restart"],
    ],
  };
  const limits = { resources: { cpu: 250, memory: 128 }, logs: { maxFiles: 2, maxFileSize: 2 } };
  return [
    {
      name: `connect-proxy-${name}`,
      kind: `connect-proxy:${name}`,
      driver: "docker",
      lifecycle: { hook: "prestart", sidecar: true },
      constraints: [CONSUL, { attribute: "${attr.consul.grpc}", operator: ">", value: "0" }],
      ...(sidecarTask ?? limits),
      config: { ...((sidecarTask?.driver ?? "docker") === "docker" && config), ...sidecarTask?.config },
    },
  ];
}

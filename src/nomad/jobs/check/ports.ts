/** Finds the port labels that a job names and its group lacks. */
import { closestName } from "../../../model/suggest.ts";
import { typedDriver } from "../spec/drivers/index.ts";
import { errorIfTypo, type Finding, finding, listed, type Severity } from "./finding.ts";
import { variablesIn } from "./interpolation.ts";
import type { Part } from "./part.ts";
import type { Task } from "./tasks.ts";

const PORT_VARIABLE = /^(NOMAD_(?:PORT|ADDR|IP|HOST_PORT|HOST_ADDR|HOST_IP|ALLOC_PORT)_)(.+)$/;
/** In these variables, the client writes `_` for each character of the label but letters, digits and dots. */
const CLEANED = /^NOMAD_(PORT|ADDR|IP|HOST_PORT)_$/;
/** Nomad adds ports of such names for the service mesh. */
const ADDED_BY_NOMAD = /^(connect[-_]|svc_)/;

const cleaned = (label: string) => label.replace(/[^\w.]/g, "_");

const labelsOf = (owner: Part): string[] =>
  owner
    .get("Networks")
    .items.flatMap((network) => [...network.get("ReservedPorts").items, ...network.get("DynamicPorts").items])
    .map((port) => port.get("Label").text);

const ownLabelsOf = (task: Part) => labelsOf(task.get("Resources"));

const prefixedLabels = new WeakMap<Part, string[]>();

/** A task sees the ports of another task's own network with that task's name before them. */
function prefixedLabelsIn(group: Part): string[] {
  const ofTask = (task: Part) => ownLabelsOf(task).map((label) => `${task.get("Name").text}_${label}`);
  const labels = prefixedLabels.get(group) ?? group.get("Tasks").items.flatMap(ofTask);
  prefixedLabels.set(group, labels);
  return labels;
}

const portMapOf = (task: Part) =>
  task
    .get("Config")
    .get("port_map")
    .items.flatMap((map) => map.entries);

/** Without a severity, Nomad carries on with a wrong value, so only a typo is sure to be a mistake. */
function lacking(part: Part, label: string, labels: string[], severity?: Severity, offset?: number): Finding {
  const suggestion = closestName(label, labels);
  const advice = `Add it to the group's network block, which has these ports: ${listed(labels)}.`;
  const details = { suggestion, advice, offset };
  return finding(severity ?? errorIfTypo(suggestion), part, `the group has no port "${label}"`, details);
}

export const checkGroupPorts = (group: Part): Finding[] => [
  ...checkServices(group, labelsOf(group)),
  ...checkServiceTexts(group, (part, name) => checkVariable(group, part, name)),
];

export function checkTaskPorts(task: Task): Finding[] {
  const { block, group, driver, hasEnvTemplate, templates } = task;
  const env = new Set(block.get("Env").entries.map(([name]) => name));
  const mapped = portMapOf(block).map(([label]) => label);
  const check = (part: Part, name: string, use: Use = {}) => {
    if (env.has(name) || mapped.includes(PORT_VARIABLE.exec(name)?.[2] ?? "")) return [];
    return checkVariable(group, part, name, { ...use, task: block, ...(hasEnvTemplate && { severity: "warning" }) });
  };
  const config = typedDriver(driver) ? block.get("Config").strings : [];
  return [
    ...checkServices(block, [...labelsOf(group), ...ownLabelsOf(block), ...mapped]),
    ...checkServiceTexts(block, check),
    ...(driver === "docker" ? checkDockerPorts(task) : []),
    ...config.flatMap((part) => variablesIn(part.text).flatMap((name) => check(part, name, IN_CONFIG))),
    ...block.get("Env").strings.flatMap((part) => namesIn(part).flatMap((name) => check(part, name))),
    ...templates.flatMap(({ data, calls }) =>
      calls
        .filter(({ name, isRequired }) => (name === "env" || name === "mustEnv") && isRequired)
        .flatMap(({ args: [name = ""], at }) => check(data, name, { offset: at })),
    ),
  ];
}

/** Outside `config`, the client replaces the variables that it has, and leaves any other as it stands. */
const namesIn = ({ text }: Part) => Array.from(text.matchAll(/\$\{([\w.-]+)\}/g), ([, name = ""]) => name);

const checkServiceTexts = (owner: Part, check: (part: Part, name: string) => Finding[]) =>
  owner.get("Services").strings.flatMap((part) => namesIn(part).flatMap((name) => check(part, name)));

interface Use {
  task?: Part;
  severity?: Severity;
  offset?: number;
  isInConfig?: boolean;
}

const IN_CONFIG: Use = { severity: "error", isInConfig: true };

function checkVariable(group: Part, part: Part, name: string, use: Use = {}): Finding[] {
  const [, prefix = "", label] = PORT_VARIABLE.exec(name) ?? [];
  if (!label || ADDED_BY_NOMAD.test(label)) return [];
  const labels = [...labelsOf(group), ...(use.task ? ownLabelsOf(use.task) : [])];
  const isAmong = (known: string[]) => known.some((one) => cleaned(one) === cleaned(label));
  if (!isAmong(labels) && !isAmong(prefixedLabelsIn(group))) {
    return [lacking(part, label, labels, use.severity, use.offset)];
  }
  if (!use.isInConfig || !CLEANED.test(prefix) || label === cleaned(label)) return [];
  return [finding("error", part, `there is no variable ${name}`, { suggestion: prefix + cleaned(label) })];
}

function checkServices(owner: Part, labels: string[]): Finding[] {
  const named = owner.get("Services").items.flatMap((service) => {
    const checks = service.get("Checks").items.filter((check) => check.get("Type").text !== "script");
    const sidecar = service.get("Connect").get("SidecarService");
    return [...[service, ...checks].map((one) => one.get("PortLabel")), sidecar.get("Port")];
  });
  const isLabel = (text: string) => !/^\d*$|\$\{/.test(text) && !ADDED_BY_NOMAD.test(text);
  return named
    .filter(({ text }) => isLabel(text) && !labels.includes(text))
    .map((part) => lacking(part, part.text, labels, "error"));
}

function checkDockerPorts({ block, group }: Task): Finding[] {
  const config = block.get("Config");
  const labels = labelsOf(group);
  const ports = config.get("ports").items;
  // A container that joins another's network publishes nothing, so the driver does not look at its ports.
  const isShared = group
    .get("Networks")
    .items.some((network) => /^(bridge|none|cni\/.*)$/.test(network.get("Mode").text));
  const mode = config.get("network_mode").text;
  const isIgnored = mode ? /^container:|\$\{/.test(mode) : isShared;
  const missing = ports
    .filter(({ value, text }) => value !== null && !text.includes("${") && !ADDED_BY_NOMAD.test(text))
    .filter(({ value }) => typeof value !== "object" && !labels.includes(String(value)))
    .map((part) => lacking(part, String(part.value), labels, isIgnored ? undefined : "error"));

  const hasOwnNetwork = block.get("Resources").get("Networks").isSet;
  const mapped = ports.length > 0 || hasOwnNetwork ? undefined : portMapOf(block).find(([one]) => labels.includes(one));
  if (!mapped) return missing;
  const advice = `Give the group's port a "to", and write ports = ["${mapped[0]}"] instead.`;
  return [finding("error", config.get("port_map"), "port_map cannot map a port of the group's network", { advice })];
}

/** The report for people, as plain text or as Markdown. `--json` leaves nothing out. */
import type { Health } from "../../model/health.ts";
import type { DriftedField } from "./fields.ts";
import type { ResourceStatus } from "./inspect.ts";

/** A line, and the lines that belong under it. */
type Item = [line: string, details: string[]];

interface Format {
  table(rows: string[][]): string;
  list(title: string, items: Item[]): string;
  verdict(text: string): string;
}

const MOST_DETAILS = 12;

/** Names and values come from the cluster, and must not steer a terminal. */
const printable = (text: string) => text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, " ");

export const plainText: Format = {
  table(rows) {
    const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? [];
    const line = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
    return rows.map((row) => printable(line(row)).trimEnd()).join("\n");
  },
  list: (title, items) =>
    [`${title}:`, ...items.flatMap(([line, details]) => [`  ${line}`, ...details.map((detail) => `    ${detail}`)])]
      .map(printable)
      .join("\n"),
  verdict: printable,
};

const escaped = (text: string) => printable(text).replace(/[\\`*_[\]<>|~&#$]/g, "\\$&");

export const markdown: Format = {
  table: ([head = [], ...rows]) =>
    [head, head.map(() => "---"), ...rows].map((row) => `| ${row.map(escaped).join(" | ")} |`).join("\n"),
  list(title, items) {
    // Between fences text stays as it is, and no line can close them that starts with six blanks.
    const block = (lines: string[]) =>
      lines.length > 0 ? ["  ```", ...lines.map((line) => `      ${printable(line)}`), "  ```"] : [];
    return [`### ${title}`, "", ...items.flatMap(([line, details]) => [`- ${escaped(line)}`, ...block(details)])].join(
      "\n",
    );
  },
  verdict: (text) => `**${escaped(text)}**`,
};

export function render(stack: string, resources: ResourceStatus[], format: Format): string {
  const jobs = resources.flatMap(({ jobs }) => jobs);
  const having = (...states: ResourceStatus["state"][]) => resources.filter(({ state }) => states.includes(state));
  const lists: [string, Item[]][] = [
    ["Not as declared", having("missing", "drifted", "unfinished").map(problem)],
    [
      "Warnings",
      having("ok").flatMap((one): Item[] => (one.warnings.length > 0 ? [[nameOf(one), linesOf(one.warnings)]] : [])),
    ],
    ["Could not look", [...Map.groupBy(having("unknown"), ({ error = "" }) => error)].map(failure)],
  ];
  const parts = [
    jobs.length > 0 &&
      format.table([["Job", "Namespace", "Version", "Healthy", "Canaries", "Status"], ...jobs.sort(byName).map(row)]),
    ...lists.map(([title, items]) => items.length > 0 && format.list(title, items.map(shortened))),
    format.verdict(verdict(stack, resources, jobs)),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

const byName = (a: Health, b: Health) =>
  a.namespace.localeCompare(b.namespace, "en") || a.job.localeCompare(b.job, "en");

const row = ({ job, namespace, version, healthy, wanted, canaries, isHealthy, note }: Health): string[] => [
  job,
  namespace,
  String(version),
  `${healthy}/${wanted}`,
  canaries > 0 ? String(canaries) : "",
  (isHealthy ? "ok" : "UNHEALTHY") + (note ? `: ${note}` : ""),
];

const nameOf = ({ type, name }: ResourceStatus) => `${type} ${name}`;
const linesOf = (messages: string[]) => messages.flatMap((message) => message.split("\n"));

const problem = (resource: ResourceStatus): Item => [
  `${nameOf(resource)}: ${resource.state === "unfinished" ? "its last update failed" : resource.state}`,
  [...resource.fields.map(fieldLine), ...linesOf(resource.warnings)],
];

function fieldLine({ path, change, declared, live }: DriftedField): string {
  const values = [declared && `declared ${declared}`, live && `now ${live}`].filter(Boolean);
  return `${path}: ${change}${values.length > 0 ? ` (${values.join(", ")})` : ""}`;
}

function failure([error, resources]: [string, ResourceStatus[]]): Item {
  const more = resources.length > 3 ? ` and ${resources.length - 3} more` : "";
  return [resources.slice(0, 3).map(nameOf).join(", ") + more, linesOf([error])];
}

const shortened = ([line, details]: Item): Item => [
  line,
  details.length > MOST_DETAILS
    ? [...details.slice(0, MOST_DETAILS), `… and ${details.length - MOST_DETAILS} more lines`]
    : details,
];

function verdict(stack: string, resources: ResourceStatus[], jobs: Health[]): string {
  if (resources.length === 0) return `Stack ${stack} has no resource of Nomad or Consul.`;
  const counts = Map.groupBy(resources, ({ state }) => (state === "unknown" ? "not read" : state));
  const states = ["drifted", "missing", "unfinished", "not read"] as const;
  const problems = states.flatMap((state) => (counts.has(state) ? [`${counts.get(state)?.length} ${state}`] : []));
  const down = jobs.filter(({ isHealthy }) => !isHealthy).length;
  const counted = ({ length }: unknown[], noun: string) => `${length} ${noun}${length === 1 ? "" : "s"}`;
  const ofResources = `${counted(resources, "resource")}, ${problems.join(", ") || "all as declared"}`;
  const ofJobs = `${counted(jobs, "job")}, ${down > 0 ? `${down} unhealthy` : "all healthy"}`;
  return `Stack ${stack}: ${ofResources}${jobs.length > 0 ? `; ${ofJobs}` : ""}.`;
}

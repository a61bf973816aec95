/** The report for people, as plain text or as Markdown. `--json` leaves nothing out. */

import type { Health } from "../../model/health.ts";
import { counted } from "../../model/text.ts";
import type { Host } from "../host.ts";
import type { DriftedField } from "./fields.ts";
import type { Refresh } from "./history.ts";
import type { ResourceStatus } from "./inspect.ts";

export interface Report {
  stack: string;
  resources: ResourceStatus[];
  refreshes: Refresh[];
}

/** A line, and the lines that belong under it. */
type Item = [line: string, details: string[]];

interface Format {
  /** The first row is the head, and the last cell of any other is a job's status. */
  table(rows: string[][]): string;
  list(title: string, items: Item[]): string;
  verdict(text: string, isWell: boolean): string;
}

const MOST_DETAILS = 12;
const UNHEALTHY = "UNHEALTHY";

/** Names and values come from the cluster, so control characters in them must not reach a terminal. */
const printable = (text: string) => text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, " ");

export const plainText = (style: Host["style"]): Format => ({
  table(rows) {
    const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? [];
    const line = (row: string[], index: number) => {
      const cells = row.slice(0, -1).map((cell, column) => `${printable(cell).padEnd(widths[column] ?? 0)}  `);
      const last = printable(row.at(-1) ?? "");
      if (index === 0) return style("bold", cells.join("") + last);
      return cells.join("") + style(last.startsWith(UNHEALTHY) ? "red" : "green", last);
    };
    return rows.map(line).join("\n");
  },
  list(title, items) {
    const lines = items.flatMap(([line, details]) => [`  ${line}`, ...details.map((detail) => `    ${detail}`)]);
    return [style(["bold", "yellow"], `${title}:`), ...lines.map(printable)].join("\n");
  },
  verdict: (text, isWell) => style(["bold", isWell ? "green" : "red"], printable(text)),
});

const escaped = (text: string) => printable(text).replace(/[\\`*_[\]<>|~&#$]/g, "\\$&");

export const markdown: Format = {
  table: ([head = [], ...rows]) =>
    [head, head.map(() => "---"), ...rows].map((row) => `| ${row.map(escaped).join(" | ")} |`).join("\n"),
  list(title, items) {
    // Text between fences stays as it is, and a line that starts with six blanks cannot close them.
    const block = (lines: string[]) =>
      lines.length > 0 ? ["  ```", ...lines.map((line) => `      ${printable(line)}`), "  ```"] : [];
    return [`### ${title}`, "", ...items.flatMap(([line, details]) => [`- ${escaped(line)}`, ...block(details)])].join(
      "\n",
    );
  },
  verdict: (text) => `**${escaped(text)}**`,
};

export const isWell = ({ resources, refreshes }: Report): boolean =>
  refreshes.length === 0 &&
  resources.every(({ state, jobs }) => state === "ok" && jobs.every(({ isHealthy }) => isHealthy));

export function render(report: Report, format: Format): string {
  const { resources, refreshes } = report;
  const jobs = resources.flatMap(({ jobs }) => jobs);
  const having = (...states: ResourceStatus["state"][]) => resources.filter(({ state }) => states.includes(state));
  const lists: [string, Item[]][] = [
    ["Not healthy", jobs.flatMap(({ job, causes = [] }): Item[] => (causes.length > 0 ? [[job, causes]] : []))],
    ["Not as declared", [...having("missing", "drifted", "unfinished").map(problem), ...refreshes.map(refreshed)]],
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
    format.verdict(verdict(report, jobs), isWell(report)),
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
  (isHealthy ? "ok" : UNHEALTHY) + (note ? `: ${note}` : ""),
];

const nameOf = ({ type, name }: ResourceStatus) => `${type} ${name}`;
const linesOf = (messages: string[]) => messages.flatMap((message) => message.split("\n"));

const problem = (resource: ResourceStatus): Item => [
  `${nameOf(resource)}: ${resource.state === "unfinished" ? "its last update failed" : resource.state}`,
  [...resource.fields.map(fieldLine), ...linesOf(resource.warnings)],
];

function refreshed({ time, changed, deleted }: Refresh): Item {
  const found = [
    changed > 0 && `${counted(changed, "resource")} changed`,
    deleted > 0 && `${counted(deleted, "resource")} deleted`,
  ];
  return [
    `The refresh of ${time} found ${found.filter(Boolean).join(" and ")}`,
    ["`pulumi preview` shows what differs from the program, and `pulumi up` puts it back."],
  ];
}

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

function verdict({ stack, resources, refreshes }: Report, jobs: Health[]): string {
  if (resources.length + refreshes.length === 0) return `Stack ${stack} has no resource of Nomad or Consul.`;
  const counts = Map.groupBy(resources, ({ state }) => (state === "unknown" ? "not read" : state));
  const states = ["drifted", "missing", "unfinished", "not read"] as const;
  const problems = states.flatMap((state) => (counts.has(state) ? [`${counts.get(state)?.length} ${state}`] : []));
  const down = jobs.filter(({ isHealthy }) => !isHealthy).length;
  if (refreshes.length > 0) problems.push("not updated since a refresh found changes");
  const ofResources = `${counted(resources.length, "resource")}, ${problems.join(", ") || "all as declared"}`;
  const ofJobs = `${counted(jobs.length, "job")}, ${down > 0 ? `${down} unhealthy` : "all healthy"}`;
  return `Stack ${stack}: ${ofResources}${jobs.length > 0 ? `; ${ofJobs}` : ""}.`;
}

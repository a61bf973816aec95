import type { Remark } from "./discover.ts";

export interface Report {
  resources: unknown[];
  skipped: Remark[];
  unseen: Remark[];
  warnings: Remark[];
}

const EXAMPLES = 5;

/** The report for people. `--json` gives all of it. */
export function summary(report: Report, hints: string[], out: string | undefined, stack: string | undefined): string {
  const count = report.resources.length;
  const quoted = out && /[^\w./-]/.test(out) ? JSON.stringify(out) : out;
  const lines = [
    ...section("Left out", report.skipped),
    ...section("To look at after the import", report.warnings),
    ...section("Could not see", report.unseen),
    ...hints,
    `Wrote ${count} ${count === 1 ? "resource" : "resources"}${out ? ` to ${out}` : ""}.`,
    ...(out && count > 0 ? [`Next, run: pulumi import --file ${quoted}${stack ? ` --stack ${stack}` : ""}`] : []),
  ];
  return lines.map((line) => `${line}\n`).join("");
}

function section(title: string, remarks: Remark[]): string[] {
  const lines = [...Map.groupBy(remarks, ({ reason }) => reason)].map(([reason, group]) => {
    const subjects = group.map(({ type, id }) => [type, id?.slice(0, 80)].filter(Boolean).join(" ")).filter(Boolean);
    const more = subjects.length > EXAMPLES ? ` and ${subjects.length - EXAMPLES} more` : "";
    return `  ${subjects.length > 0 ? `${subjects.slice(0, EXAMPLES).join(", ")}${more}: ` : ""}${reason}`;
  });
  return lines.length > 0 ? [`${title}:`, ...lines] : [];
}

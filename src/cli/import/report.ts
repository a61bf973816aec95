import { existsSync } from "node:fs";
import { join } from "node:path";
import { asBag } from "../../model/value.ts";
import type { Project } from "../project.ts";
import type { Remark } from "./discover.ts";

export interface Report {
  resources: unknown[];
  skipped: Remark[];
  unseen: Remark[];
  warnings: Remark[];
}

/** The options of `pulumi import`. */
interface NextStep {
  file: string;
  out: string;
  stack: string | undefined;
}

const EXAMPLES = 5;

/** The report for people. `--json` gives all of it. */
export function summary(report: Report, hints: string[], next?: NextStep): string {
  const count = report.resources.length;
  const lines = [
    ...section("Left out", report.skipped),
    ...section("To look at after the import", report.warnings),
    ...section("Could not see", report.unseen),
    ...hints,
    `Wrote ${count} ${count === 1 ? "resource" : "resources"}${next ? ` to ${next.file}` : ""}.`,
    ...(next && count > 0 ? [`Next, run: ${commandFor(next)}`] : []),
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

const commandFor = ({ file, out, stack }: NextStep): string =>
  `pulumi import --file ${/[^\w./-]/.test(file) ? JSON.stringify(file) : file} --out ${out}${stack ? ` --stack ${stack}` : ""}`;

/** In the other languages, a second file with a whole program in it would break the build. */
const CODE_ENDINGS: Record<string, string> = { nodejs: ".ts", bun: ".ts", python: ".py" };

/** A name for the generated code that is not taken, since Pulumi would overwrite the code of an earlier import. */
export function codeFile(project: Project | undefined, cwd: string): string {
  const runtime = project?.data.runtime;
  const ending = CODE_ENDINGS[String(asBag(runtime).name ?? runtime)] ?? ".txt";
  for (let count = 1; ; count++) {
    const name = `imported${count > 1 ? count : ""}${ending}`;
    if (!existsSync(join(cwd, name))) return name;
  }
}

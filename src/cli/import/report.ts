import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { counted, shellWord } from "../../model/text.ts";
import { portablePath } from "../files.ts";
import { type Project, programDirectory, runtimeOf } from "../project.ts";
import type { Remark } from "./discover.ts";
import type { Written } from "./program/index.ts";
import type { Language } from "./program/languages.ts";
import type { FromTerraform } from "./terraform/release.ts";

/** What `--json` prints. */
export interface Report {
  file: string | undefined;
  program: Written | undefined;
  resources: unknown[];
  skipped: Remark[];
  unseen: Remark[];
  warnings: Remark[];
  possibleSecrets: { type: string; name: string; place: string }[];
  terraform?: FromTerraform;
}

const EXAMPLES = 5;

/** The report as text. */
export function summary(report: Report, closing: string[]): string {
  const suspects = report.possibleSecrets.map(({ type, name, place }) => `  ${type} ${name}: ${place}`);
  const differences = report.terraform?.differences.map(({ address, fields }) => `  ${address}: ${some(fields, 20)}`);
  const lines = [
    ...section("Left out", grouped(report.skipped)),
    ...section(
      "The cluster differs from Terraform's state in these, and the program follows the cluster",
      differences ?? [],
    ),
    ...section("To look at after the import", grouped(report.warnings)),
    ...section("Taken as secrets", suspects),
    ...section("Could not see", grouped(report.unseen)),
    ...closing,
  ];
  return lines.map((line) => `${line}\n`).join("");
}

const section = (title: string, lines: string[]): string[] => (lines.length > 0 ? [`${title}:`, ...lines] : []);

const grouped = (remarks: Remark[]): string[] =>
  [...Map.groupBy(remarks, ({ reason }) => reason)].map(([reason, group]) => {
    const subjects = group.map(({ type, id }) => [type, id?.slice(0, 80)].filter(Boolean).join(" ")).filter(Boolean);
    return `  ${subjects.length > 0 ? `${some(subjects, EXAMPLES)}: ` : ""}${reason}`;
  });

const some = (names: string[], most: number): string =>
  names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");

interface Situation {
  project?: Project;
  stack?: string;
  language?: Language;
  hasSecrets: boolean;
}

/** What was written, and what to do with it. */
export function nextSteps(
  { file = "", program, resources, warnings }: Report,
  { project, stack, language, hasSecrets }: Situation,
  cwd: string,
): string[] {
  const shown = (path: string, from = cwd) => portablePath(from, path);
  const wrote = `Wrote ${counted(resources.length, "resource")} to ${shown(file)}`;
  const inStack = stack ? ` --stack ${shellWord(stack)}` : "";
  const command = `pulumi import --file ${shellWord(shown(file))}${inStack}`;
  if (resources.length === 0) return [`${wrote}.`];
  if (!program && hasSecrets) {
    return [
      `${wrote}.`,
      `Next, run: ${command} --generate-code=false`,
      "Write the code yourself, since Pulumi's generator would put the secrets into it in plaintext.",
    ];
  }
  if (!program || !project || !language) {
    return [
      `${wrote}.`,
      `Next, run: ${command} --out ${codeFile(project, cwd)}`,
      "Pulumi's generator can change text that holds $, backslashes or quotes. Check that `pulumi preview` shows no change.",
    ];
  }
  const { files, secrets, failure } = program;
  return [
    `${wrote}, and their code to ${shown(program.file)}.`,
    ...(files[0] ? [`Wrote ${counted(files.length, "file")} that it reads to ${shown(dirname(files[0]))}/.`] : []),
    ...(secrets.length > 0
      ? [`Stored ${counted(secrets.length, "secret")} in the configuration of stack ${stack}.`]
      : []),
    ...(failure
      ? [`Could not store the program's secrets: ${failure}`, "Correct that, and run this command again."]
      : [
          "Next:",
          `  1. Run: ${command} --generate-code=false`,
          `  2. Add to your program: ${language.importLine(shown(program.file, programDirectory(project)))}`,
          `  3. Run, and expect no changes${warnings.length > 0 ? " but those named above" : ""}: pulumi preview${inStack}`,
        ]),
  ];
}

/** In the other languages, a second file with a whole program in it would break the build. */
const CODE_ENDINGS: Record<string, string> = { nodejs: ".ts", bun: ".ts", python: ".py" };

/** A name for Pulumi's generated code that is not taken, since Pulumi would overwrite that of an earlier import. */
function codeFile(project: Project | undefined, cwd: string): string {
  const ending = (project && CODE_ENDINGS[runtimeOf(project).name]) ?? ".txt";
  for (let count = 1; ; count++) {
    const name = `imported${count > 1 ? count : ""}${ending}`;
    if (!existsSync(join(cwd, name))) return name;
  }
}

/** The steps that make Terraform forget the objects. They come last, since until then either tool can be dropped. */
export function releaseSteps({ terraform, program }: Report, cwd: string): string[] {
  if (!terraform?.release || program?.failure) return [];
  const { removed, commands, partlyMoved } = terraform.release;
  const run = `sh ${shellWord(commands)} tofu`;
  const steps =
    removed && partlyMoved.length === 0
      ? [`  Copy ${portablePath(cwd, removed)} into Terraform's directory, delete the blocks that it names, and apply.`]
      : [
          `  In Terraform's directory, run: ${run}`,
          "  Take what it names out of the configuration, and expect no changes from `tofu plan`.",
        ];
  const partly = partlyMoved.length > 0 ? [`  Terraform keeps some instances of ${some(partlyMoved, EXAMPLES)}.`] : [];
  return ["Then have Terraform let go, which destroys nothing:", ...steps, ...partly];
}

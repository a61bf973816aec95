/** Adds to a project's dependencies, through its own package manager. */
import { rmSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type Dependency, directoryOf, isRequirementOf, logicalLines } from "../dependencies.ts";
import { isFile, openText, portablePath, rewrite } from "../files.ts";
import type { Host } from "../host.ts";
import type { Project } from "../project.ts";
import { runTool } from "../pulumi.ts";
import type { Toolchain } from "../toolchain.ts";

/** Where a project keeps packages that are published nowhere. Go reserves a directory named `vendor`. */
export const vendorOf = (place: { manifest: string }): string =>
  join(directoryOf(place), isFile(join(directoryOf(place), "go.mod")) ? "sdks" : "vendor");

export const copiedNotice = (project: Project, file: string): string =>
  `Copied Steppe's package (${Math.ceil(statSync(file).size / 1e6)} MB) to ${portablePath(project.directory, file)}, ` +
  "since a clone could not reach where it came from. One that is installed from a URL needs no copy.";

/** A file as a manifest should name it. */
export const specOf = (place: { manifest: string }, file: string) => `./${portablePath(directoryOf(place), file)}`;

/** Adds these packages, in place of any version that the project has of them. */
export async function addPackages({ manager, manifest }: Toolchain, specs: string[], host: Host): Promise<void> {
  if (manager === "pip") throw new Error(`pip cannot edit ${manifest}. Add ${specs.join(" and ")} to it by hand.`);
  host.err(`Running ${manager} add ${specs.join(" ")}\n`);
  // uv would make a directory a member of a workspace, and so install it by a link to its sources.
  const flags = manager === "uv" ? ["--no-workspace"] : [];
  await runTool([manager, "add", ...flags, ...specs], dirname(manifest), host);
}

/** Puts lines where a requirements.txt has the package, or else at its end. The rest of the file stays as it is. */
export function setRequirement(manifest: string, name: string, requirements: string[]): void {
  const opened = isFile(manifest)
    ? openText(manifest)
    : ({ file: manifest, encoding: "utf8", bom: "", text: "" } as const);
  const end = opened.text.includes("\r\n") ? "\r\n" : "\n";
  const lines = logicalLines(opened.text.replace(/[^\n]$/, `$&${end}`));
  const [at, kept] = [
    lines.findIndex((line) => isRequirementOf(name, line)),
    lines.filter((line) => !isRequirementOf(name, line)),
  ];
  rewrite(opened, kept.toSpliced(at < 0 ? kept.length : at, 0, ...requirements.map((line) => line + end)).join(""));
}

/** Removes the copy that an earlier run put into `vendor`, once the project has moved on to another. */
export function dropOldCopy(old: Dependency | undefined, current?: string): void {
  const file = old?.path && resolve(directoryOf(old), old.path);
  const isCopy = file && dirname(file) === vendorOf(old) && /^pulumi[-_].*\.(tgz|whl)$/.test(basename(file));
  if (isCopy && file !== current) rmSync(file, { force: true });
}

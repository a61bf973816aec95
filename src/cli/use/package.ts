/** Makes the project's list of dependencies lead every clone to the package that was installed here. */
import { appendFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Dependency, directoryOf, isNpm, isOfThisMachine, STEPPE, steppeDependency } from "../dependencies.ts";
import { findUp, portablePath, readText } from "../files.ts";
import type { Host } from "../host.ts";
import { npmPermissions } from "../npm.ts";
import { type Project, runtimeOf } from "../project.ts";
import { nodeToolchain } from "../toolchain.ts";
import { addPackages, copiedNotice, specOf, vendorOf } from "./install.ts";
import { packTarball } from "./tarball.ts";
import { recordWheel } from "./wheel.ts";

/** Gives a sentence for each change that it made. */
export async function recordPackage(project: Project, host: Host): Promise<string[]> {
  const dependency = steppeDependency(project);
  if (dependency && isNpm(dependency)) {
    const isLocal = isOfThisMachine(project, dependency);
    const allowed = allowInNpm(project, isLocal ? STEPPE : undefined);
    return isLocal ? [...allowed, ...(await copyNpmPackage(project, dependency, host))] : allowed;
  }
  return [
    ...allowInNpm(project),
    ...(runtimeOf(project).name === "python" ? await recordWheel(project, dependency, host) : []),
  ];
}

/** A teammate may have npm 12, whichever npm is here. A setting that the project already has is left unchanged. */
function allowInNpm(project: Project, except?: string): string[] {
  const unset = npmPermissions(project).filter(({ name, value }) => name !== except && value === undefined);
  return [...new Map(unset.map((each) => [each.setting, each])).values()].map(({ name, file, setting }) => {
    appendFileSync(file, `${/[^\n]$/.test(readText(file)) ? "\n" : ""}${setting}=root\n`);
    return `${portablePath(project.directory, file)} now has ${setting}=root, which npm 12 needs to install ${name}.`;
  });
}

async function copyNpmPackage(project: Project, dependency: Dependency, host: Host): Promise<string[]> {
  const installed = findUp(directoryOf(dependency), join("node_modules", STEPPE, "package.json"));
  if (!installed) return [];
  const members = ["LICENSE", "README.md", "dist/bin", "dist/schema", "package.json"];
  const file = await packTarball(dirname(installed), vendorOf(dependency), members);
  const toolchain = { ...nodeToolchain(project), manifest: dependency.manifest };
  await addPackages(toolchain, [`${STEPPE}@file:${specOf(dependency, file)}`], host);
  return [copiedNotice(project, file)];
}

/** Makes the project's list of dependencies lead every clone to the package that was installed here. */
import { copyFileSync, mkdirSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import manifest from "../../../package.json" with { type: "json" };
import { asBag } from "../../model/value.ts";
import { type Dependency, directoryOf, isNpm, STEPPE, steppeDependency } from "../dependencies.ts";
import { findUp, isFile, isInside, portablePath, readJson } from "../files.ts";
import type { Host } from "../host.ts";
import { platforms } from "../platforms.ts";
import { type Project, repositoryOf, runtimeOf } from "../project.ts";
import { nodeToolchain, pythonToolchain, sitePackagesOf } from "../toolchain.ts";
import { addPackages, dropOldCopy, setRequirement, specOf, vendorOf } from "./install.ts";
import { packTarball } from "./tarball.ts";

/** Gives a sentence for each change that it made. */
export async function recordPackage(project: Project, host: Host): Promise<string[]> {
  const dependency = steppeDependency(project);
  const isPortable = dependency && !isOfThisMachine(project, dependency);
  if (dependency && isNpm(dependency)) return isPortable ? [] : copyNpmPackage(project, dependency, host);

  const origin = runtimeOf(project).name === "python" ? wheelOrigin(host) : undefined;
  // `pip install` records nothing, so after an upgrade the list still names the old wheel.
  const isCurrent = isPortable && (!dependency.spec.includes(".whl") || dependency.spec.includes(wheelStem));
  return origin && !isCurrent ? recordWheel(project, origin, dependency, host) : [];
}

const isOfThisMachine = (project: Project, { manifest, path }: Dependency): boolean =>
  path !== undefined &&
  (isAbsolute(path) || path.startsWith("~") || !isInside(repositoryOf(project), resolve(dirname(manifest), path)));

const copied = (project: Project, file: string) =>
  `Copied Steppe's package (${Math.ceil(statSync(file).size / 1e6)} MB) to ${portablePath(project.directory, file)}, ` +
  "since a clone could not reach where it came from. One that is installed from a URL needs no copy.";

async function copyNpmPackage(project: Project, dependency: Dependency, host: Host): Promise<string[]> {
  const installed = findUp(directoryOf(dependency), join("node_modules", STEPPE, "package.json"));
  if (!installed) return [];
  const members = ["LICENSE", "README.md", "dist/bin", "dist/schema", "package.json"];
  const file = await packTarball(dirname(installed), vendorOf(dependency), members);
  const toolchain = { ...nodeToolchain(project), manifest: dependency.manifest };
  await addPackages(toolchain, [`${STEPPE}@file:${specOf(dependency, file)}`], host);
  return [copied(project, file)];
}

const wheelStem = `pulumi_steppe-${manifest.version}`;

/** The address of the wheel that this executable came in, as its installer noted it. */
function wheelOrigin({ home }: Host): URL | undefined {
  const notes = sitePackagesOf(dirname(home)).map((site) => join(site, `${wheelStem}.dist-info`, "direct_url.json"));
  const { url } = asBag(readJson(notes.find(isFile) ?? ""));
  return URL.parse(String(url)) ?? undefined;
}

async function recordWheel(project: Project, origin: URL, old: Dependency | undefined, host: Host): Promise<string[]> {
  const toolchain = pythonToolchain(project);
  const given = origin.protocol === "file:" ? fileURLToPath(origin) : undefined;
  const isInRepository = given && isInside(repositoryOf(project), given);
  const file = given && (isInRepository ? given : join(vendorOf(toolchain), basename(given)));
  const said = [`${basename(toolchain.manifest)} now lists ${STEPPE} ${manifest.version}.`];
  if (given && file && !isInRepository) {
    if (!isFile(given)) throw new Error(`${given}, which Steppe was installed from, is gone. Install the wheel again.`);
    mkdirSync(dirname(file), { recursive: true });
    copyFileSync(given, file);
    said.unshift(copied(project, file));
  }
  const spec = file ? specOf(toolchain, file) : `${STEPPE} @ ${origin}`;
  if (toolchain.manifest.endsWith(".txt"))
    setRequirement(toolchain.manifest, STEPPE, file ? [spec] : forEachPlatform(spec));
  else await addPackages(toolchain, [spec], host);
  dropOldCopy(old, file);
  return said;
}

/** A release has a wheel for each platform at one address, and a team's machines differ. */
function forEachPlatform(requirement: string): string[] {
  const installed = platforms.find(({ wheelTag }) => requirement.includes(wheelTag));
  if (!installed) return [requirement];
  return platforms.map(({ wheelTag, marker }) => `${requirement.replace(installed.wheelTag, wheelTag)} ; ${marker}`);
}

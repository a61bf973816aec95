import { relative, resolve } from "node:path";
import { packageSchema } from "../../model/schema.ts";
import { steppeDependency } from "../dependencies.ts";
import { checkClone } from "../doctor/clone.ts";
import { executableIn, namesIn, rewrite } from "../files.ts";
import { asJson, EXIT, type Host, UsageError } from "../host.ts";
import { type PackageName, packageNames, packages } from "../packages.ts";
import { findProject, type PluginEntry, type Project, pluginEntries, readYaml, runtimeOf } from "../project.ts";
import { hasSteppeSdk, providersOf } from "../sdks.ts";
import { dependenceOnSteppe } from "./dependence.ts";
import { addEntry, dataOf, isMarked, removeEntry } from "./entries.ts";
import { FOLDER, removeLaunchers, writeLaunchers } from "./launchers.ts";
import { recordPackage } from "./package.ts";
import { needsSdks, writeSdks } from "./sdk/index.ts";

export interface UseOptions {
  sdk?: boolean;
  undo?: boolean;
  json?: boolean;
}

interface Outcome {
  changed: boolean;
  providers: PackageName[];
  path?: string;
  /** What was done, as lines for the user. */
  report: string[];
  warnings: string[];
}

const PATH = `./${FOLDER}`;

export async function use(named: PackageName[], options: UseOptions, host: Host): Promise<number> {
  if (options.sdk && options.undo) throw new UsageError("--undo cannot be given with --sdk.");
  const project = findProject(host.cwd);
  if (!project) throw new Error(`there is no Pulumi.yaml in ${host.cwd} or above it. Run this in a Pulumi project.`);
  if (!project.data.name) throw new Error(`${project.file} has no name, so it is not a Pulumi project.`);
  const names = chooseProviders(project, named, options);
  const { report, ...outcome } = options.undo
    ? await undo(project, names, host)
    : await switchOver(project, names, options, host);
  if (options.json) {
    host.out(asJson({ file: project.file, ...outcome }));
    return EXIT.ok;
  }
  host.out(`${report.join("\n")}\n`);
  for (const warning of outcome.warnings) host.err(`warning: ${warning}\n`);
  return EXIT.ok;
}

function chooseProviders(project: Project, named: PackageName[], { sdk, undo }: UseOptions): PackageName[] {
  // Both SDKs must come from the one installation that serves them.
  const isChosen = (name: PackageName) => named.includes(name) || (sdk && hasSteppeSdk(project, name));
  if (named.length > 0) return packageNames.filter(isChosen);
  const used = undo ? [] : providersOf(project);
  // A new project uses neither yet.
  return used.length > 0 ? used : packageNames;
}

/**
 * Go, Java and YAML have no package of Steppe's to depend on. Where this is a hosted release, their SDKs name its
 * address in place of launchers, and a clone needs nothing installed.
 */
function serverFor(project: Project): string | undefined {
  const hasPackage = ["nodejs", "python"].includes(runtimeOf(project).name) || steppeDependency(project);
  const hasLaunchers = pluginEntries(project.data).some((entry) => isOurFolder(project, entry));
  return hasPackage || hasLaunchers ? undefined : packageSchema(packages.nomad).pluginDownloadURL;
}

async function switchOver(project: Project, names: PackageName[], options: UseOptions, host: Host): Promise<Outcome> {
  const server = options.sdk ? serverFor(project) : undefined;
  const sdk = Boolean(options.sdk) && needsSdks(project, server);
  // The step that is likeliest to fail comes first, while the project still runs as it did.
  const text = server ? project.text : withPlugins(project, names, PATH);
  const linkSdks = sdk ? await writeSdks(project, names, server, host) : undefined;
  const report = await recordPackage(project, host);
  const hasNewLaunchers = !server && writeLaunchers(project, names, host);
  if (text !== project.text) rewrite(project, text);
  await linkSdks?.();

  const changed = text !== project.text || hasNewLaunchers || report.length > 0 || sdk;
  const what = `${names.join(" and ")}${sdk ? `, with its SDK${names.length > 1 ? "s" : ""}` : ""}`;
  report.push(`${relative(host.cwd, project.file)} ${changed ? "now" : "already"} uses Steppe for ${what}.`);
  if (server) report.push(`Pulumi will download the plugins from ${server}.`);
  if (changed)
    report.push(`Next, run \`pulumi preview\`, and commit the changes${server ? "" : `, ${FOLDER}/ included`}.`);
  const findings = await checkClone({ ...project, ...readYaml(project.file) }, names, host);
  const warnings = findings.flatMap(({ status, detail, fix }) => (status === "failed" ? [`${detail}. ${fix}`] : []));
  return { changed, providers: names, path: server ? undefined : PATH, report, warnings };
}

async function undo(project: Project, names: PackageName[], host: Host): Promise<Outcome> {
  const dependence = await dependenceOnSteppe(project, names, host);
  const text = withPlugins(project, names, undefined);
  const changed = text !== project.text;
  if (changed) rewrite(project, text);
  const left = pluginEntries(dataOf(text)).filter((entry) => pointsAtSteppe(project, entry));
  removeLaunchers(
    project,
    names.filter((name) => !left.some((entry) => entry.name === name && isOurFolder(project, entry))),
  );

  const earlier = left
    .filter((entry) => names.some((name) => name === entry.name))
    .map(({ name, path }) => `an earlier entry for ${name} names Steppe too (${path}). Run this again to remove it.`);
  const verb = changed ? "no longer uses" : "does not use";
  const undone = changed ? names.filter((name) => withPlugin(project, name, undefined) !== project.text) : names;
  const report = [`${relative(host.cwd, project.file)} ${verb} Steppe for ${undone.join(" and ")}.`];
  return { changed, providers: names, report, warnings: [...earlier, ...dependence] };
}

const withPlugins = (project: Project, names: PackageName[], path: string | undefined): string =>
  names.reduceRight((text, name) => withPlugin({ ...project, text }, name, path), project.text);

/** The project's text with Steppe's entry for one package at this path, or with none. */
function withPlugin(project: Project, name: PackageName, path: string | undefined): string {
  const entries = pluginEntries(dataOf(project.text));
  const winner = entries.find((entry) => entry.name === name);
  if (path && winner && !winner.version && isOurFolder(project, winner)) return project.text;
  const marked = entries.map((entry, index) => entry.name === name && isMarked(project.text, index));
  // Entries written by hand are removed only when Steppe has added none.
  const isOurs = (entry: PluginEntry, index: number) =>
    path || marked.includes(true) ? marked[index] : entry.name === name && pointsAtSteppe(project, entry);
  const cannot = (advice: string): never => {
    throw new Error(`the plugins of ${project.file} have a form that cannot be edited safely. By hand, ${advice}.`);
  };
  const cleared = entries.reduceRight(
    (text, entry, index) =>
      isOurs(entry, index) ? (removeEntry(text, index) ?? cannot(`remove ${name} from plugins.providers`)) : text,
    project.text,
  );
  if (!path) return cleared;
  const byHand = `put { name: ${name}, path: ${path} } first in plugins.providers, and run this again`;
  return addEntry(cleared, { name, path }) ?? cannot(byHand);
}

const isOurFolder = ({ directory }: Project, { path }: PluginEntry) =>
  resolve(directory, path) === resolve(directory, FOLDER);

function pointsAtSteppe(project: Project, entry: PluginEntry): boolean {
  const directory = resolve(project.directory, entry.path);
  // Once Steppe is uninstalled, only the path shows that an entry was an installation.
  const isInstallation = namesIn(directory).length > 0 ? executableIn(directory, "steppe") : /steppe/i.test(entry.path);
  return !entry.version && (isOurFolder(project, entry) || Boolean(isInstallation));
}

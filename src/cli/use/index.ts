import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { ancestors, executableIn, isSamePlace, namesIn } from "../files.ts";
import { asJson, EXIT, type Host } from "../host.ts";
import { type PackageName, packageNames } from "../packages.ts";
import { findProject, type PluginEntry, type Project, pluginEntries, rewrite } from "../project.ts";
import { dependenceOnSteppe } from "./dependence.ts";
import { addEntry, dataOf, isMarked, removeEntry } from "./entries.ts";

export interface UseOptions {
  undo?: boolean;
  json?: boolean;
}

export function use(only: PackageName | undefined, options: UseOptions, host: Host): number {
  const project = findProject(host.cwd);
  if (!project) throw new Error(`there is no Pulumi.yaml in ${host.cwd} or above it. Run this in a Pulumi project.`);
  if (!project.data.name) throw new Error(`${project.file} has no name, so it is not a Pulumi project.`);
  const names = only ? [only] : packageNames;
  const path = options.undo ? undefined : pluginPath(project, names, host);
  const text = names.reduceRight((text, name) => withPlugin({ ...project, text }, name, path, host), project.text);
  const changed = text !== project.text;
  if (changed) rewrite(project, text);

  const warnings = options.undo ? [...leftovers(project, text, names), ...dependenceOnSteppe(project, names)] : [];
  if (options.json) {
    host.out(asJson({ file: project.file, changed, providers: names, path, warnings }));
    return EXIT.ok;
  }
  const [file, what] = [relative(host.cwd, project.file), names.join(" and ")];
  if (options.undo) host.out(`${file} ${changed ? "no longer uses" : "does not use"} Steppe for ${what}.\n`);
  else host.out(`${file} ${changed ? "now" : "already"} uses Steppe for ${what}, from ${path}.\n`);
  if (changed && !options.undo) host.out("Next, run `pulumi preview`. To go back, run `steppe use --undo`.\n");
  for (const warning of warnings) host.err(`warning: ${warning}\n`);
  return EXIT.ok;
}

/** The project's text with Steppe's entry for one package at this path, or with none. */
function withPlugin(project: Project, name: PackageName, path: string | undefined, host: Host): string {
  const entries = pluginEntries(dataOf(project.text));
  const winner = entries.find((entry) => entry.name === name);
  if (path && winner && !winner.version && isSamePlace(resolve(project.directory, winner.path), host.home)) {
    return project.text;
  }
  const marked = entries.map((entry, index) => entry.name === name && isMarked(project.text, index));
  // Entries written by hand go only when there is nothing of ours to undo.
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
  return addEntry(cleared, { name, path }) ?? cannot(`put { name: ${name}, path: ${path} } first in plugins.providers`);
}

const leftovers = (project: Project, text: string, names: string[]): string[] =>
  pluginEntries(dataOf(text))
    .filter((entry) => names.includes(entry.name) && pointsAtSteppe(project, entry))
    .map(({ name, path }) => `an earlier entry for ${name} names Steppe too (${path}). Run this again to remove it.`);

function pointsAtSteppe(project: Project, { path, version }: PluginEntry): boolean {
  const directory = resolve(project.directory, path);
  // Once Steppe is uninstalled, only the path itself can tell.
  return (
    !version && (namesIn(directory).length > 0 ? Boolean(executableIn(directory, "steppe")) : /steppe/i.test(path))
  );
}

/** The plugins' directory as Pulumi.yaml should name it. */
function pluginPath({ directory }: Project, names: PackageName[], { home, cwd, env }: Host): string {
  const absent = names.find((name) => !executableIn(home, `pulumi-resource-${name}`));
  if (absent) throw new Error(`pulumi-resource-${absent} is not in ${home}. Keep Steppe's three executables together.`);

  // The package manager's link outlasts an upgrade, while the place that it leads to may not.
  const links = ancestors(directory).map((above) => join(above, "node_modules", "pulumi-steppe", "dist", "bin"));
  const path = relative(directory, links.find((link) => isSamePlace(link, home)) ?? home);
  // Pulumi resolves `..` from the directory as the shell spells it, which may run through a link.
  const spelt = env.PWD && isSamePlace(env.PWD, cwd) ? resolve(env.PWD, relative(cwd, directory)) : directory;
  const holdsEitherWay = isSamePlace(resolve(spelt, path), home) || !isSamePlace(spelt, directory);
  const chosen = (holdsEitherWay ? path : home).replaceAll(sep, "/");
  return isAbsolute(chosen) || chosen.startsWith("../") ? chosen : `./${chosen}`;
}

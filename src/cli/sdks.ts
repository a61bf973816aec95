/** Finds the project's own files, and the SDKs that it uses, in any language. */
import { readdirSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { asBag, type Bag } from "../model/value.ts";
import { sdkDependency } from "./dependencies.ts";
import { ancestors, attempt, namesIn, readJson, readText } from "./files.ts";
import { type PackageName, packageNames } from "./packages.ts";
import { type Project, packageEntry, pluginEntries, programDirectory } from "./project.ts";
import { pythonToolchain, sitePackagesOf } from "./toolchain.ts";

const NOT_THE_PROJECTS = /^(\..*|node_modules|venv|site-packages|__pycache__|vendor|bin|obj|target|dist|sdks)$/;
const DEEPEST = 6;

export function filesOf(directory: string, depth = 0): string[] {
  const entries = attempt(() => readdirSync(directory, { withFileTypes: true })) ?? [];
  return entries.flatMap((entry) => {
    const path = join(directory, entry.name);
    if (entry.isFile()) return [path];
    return entry.isDirectory() && depth < DEEPEST && !NOT_THE_PROJECTS.test(entry.name) ? filesOf(path, depth + 1) : [];
  });
}

export interface Sdk {
  /** The plugin version that it asks Pulumi for. */
  version: string;
  /** Where that was read, relative to the project. */
  file: string;
  /** Where it says that its plugin can be downloaded. */
  server?: string;
  /** Whether `pulumi install` tries to download its plugin. */
  downloads: boolean;
}

/** The SDKs of one package that the project has, the installed ones first. */
export function sdksOf(project: Project, name: PackageName): Sdk[] {
  const { directory } = project;
  const found = (file: string, { version, server, resource }: Bag): Sdk[] => {
    const source = { server: server ? String(server) : undefined, downloads: resource !== false };
    return typeof version === "string" ? [{ version, file: relative(directory, file), ...source }] : [];
  };
  const pluginIn = (manifest: Bag) => ({ ...manifest, ...asBag(manifest.pulumi) });

  const main = programDirectory(project);
  const places = [...new Set([main, directory])];
  const manifests = [
    ...ancestors(main).map((above) => join(above, "node_modules", "@pulumi", name, "package.json")),
    ...sitePackages(project).map((site) => join(site, `pulumi_${name}`, "pulumi-plugin.json")),
    ...places
      .flatMap((place) => filesOf(join(place, "sdks", name)))
      .filter((file) => /^(package|pulumi-plugin)\.json$/.test(basename(file))),
  ];
  const pin = new RegExp(
    `(?:pulumi[-_.]${name}(?:/sdk/v\\d+ v|\\s*==\\s*|"\\s+Version=")|com\\.pulumi:${name}:)(\\d+\\.\\d+\\.\\d+)`,
    "i",
  );
  const lists = places
    .flatMap((place) => namesIn(place).map((file) => join(place, file)))
    .filter((file) =>
      /^(requirements.*\.txt|pyproject\.toml|go\.mod|build\.gradle.*|.*\.[cf]sproj)$/.test(basename(file)),
    );
  return [
    ...manifests.flatMap((file) => found(file, pluginIn(asBag(readJson(file))))),
    ...lists.flatMap((file) => found(file, { version: pin.exec(readText(file))?.[1] })),
  ];
}

function sitePackages(project: Project): string[] {
  const { environment } = pythonToolchain(project);
  return (environment ? [environment] : ["venv", ".venv"].map((name) => join(project.directory, name))).flatMap(
    sitePackagesOf,
  );
}

/** The text of the project's program and configuration. */
export const sourcesOf = ({ directory }: Project) =>
  filesOf(directory)
    .filter((file) => /\.([cm]?[jt]s|py|go|cs|fs|java)$|(Pulumi|Main)[^/\\]*\.ya?ml$/.test(file))
    .map((file) => ({ file: relative(directory, file), text: readText(file) }));

/** The providers that the project names anywhere: among its plugins or dependencies, in its program or in a stack. */
export function providersOf(project: Project): PackageName[] {
  const sources = sourcesOf(project);
  const isMentioned = (name: PackageName) => {
    const [inYaml, imported] = [
      new RegExp(`\\b${name}:[a-zA-Z]|providers:${name}\\b`),
      new RegExp(`pulumi[-_./]${name}\\b`, "i"),
    ];
    return sources.some(({ file, text }) => (/\.ya?ml$/.test(file) ? inYaml : imported).test(text));
  };
  return packageNames.filter(
    (name) =>
      pluginEntries(project.data).some((entry) => entry.name === name) ||
      packageEntry(project, name) ||
      sdkDependency(project, name) ||
      sdksOf(project, name).length > 0 ||
      isMentioned(name),
  );
}

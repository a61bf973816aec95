/** Finds the project's own files, and the SDKs that it uses, in any language. */
import { readdirSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { asBag } from "../model/value.ts";
import { ancestors, attempt, namesIn, readJson, readText } from "./files.ts";
import type { PackageName } from "./packages.ts";
import type { Project } from "./project.ts";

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
}

/** The SDKs of one package that the project has, the installed ones first. */
export function sdksOf(project: Project, name: PackageName): Sdk[] {
  const { directory } = project;
  const found = (file: string, version: unknown): Sdk[] =>
    typeof version === "string" ? [{ version, file: relative(directory, file) }] : [];

  // The program, with its list of dependencies, may be in another directory.
  const main = resolve(directory, typeof project.data.main === "string" ? project.data.main : "");
  const manifests = [
    ...ancestors(main).map((above) => join(above, "node_modules", "@pulumi", name, "package.json")),
    ...sitePackages(project).map((site) => join(site, `pulumi_${name}`, "pulumi-plugin.json")),
    ...filesOf(join(directory, "sdks", name)).filter((file) => /^(package|pulumi-plugin)\.json$/.test(basename(file))),
  ];
  const pin = new RegExp(
    `(?:pulumi[-_.]${name}(?:/sdk/v\\d+ v|\\s*==\\s*|"\\s+Version=")|com\\.pulumi:${name}:)(\\d+\\.\\d+\\.\\d+)`,
    "i",
  );
  const lists = [...new Set([main, directory])]
    .flatMap((place) => namesIn(place).map((file) => join(place, file)))
    .filter((file) =>
      /^(requirements.*\.txt|pyproject\.toml|go\.mod|build\.gradle.*|.*\.[cf]sproj)$/.test(basename(file)),
    );
  return [
    ...manifests.flatMap((file) => found(file, asBag(readJson(file)).version)),
    ...lists.flatMap((file) => found(file, pin.exec(readText(file))?.[1])),
  ];
}

function sitePackages({ directory, data }: Project): string[] {
  const named = asBag(asBag(data.runtime).options).virtualenv;
  return (typeof named === "string" ? [named] : ["venv", ".venv"]).flatMap((environment) => {
    const lib = join(directory, environment, "lib");
    return [join(lib, "site-packages"), ...namesIn(lib).map((python) => join(lib, python, "site-packages"))];
  });
}

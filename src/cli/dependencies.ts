/** What a project's package.json, requirements.txt or pyproject.toml says of one package. */
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parse as parseToml } from "smol-toml";
import { asBag, asList } from "../model/value.ts";
import { ancestors, attempt, isInside, openText, readJson, readText } from "./files.ts";
import type { PackageName } from "./packages.ts";
import { type Project, programDirectory, repositoryOf, runtimeOf } from "./project.ts";
import { pythonToolchain } from "./toolchain.ts";

export const STEPPE = "pulumi-steppe";

export interface Dependency {
  /** The file that lists the package. */
  manifest: string;
  /** What that file says of the package. */
  spec: string;
  /** The path of a package from this machine's disk: absolute, or relative to the manifest's directory. */
  path?: string;
}

/** The path in a requirement, an npm spec or a `file:` URL. */
function localPath(spec: string): string | undefined {
  const url = /\bfile:\/\/[^\s#]+/.exec(spec)?.[0];
  if (url) return attempt(() => fileURLToPath(url)) ?? url;
  const isPath = /^(file:|link:|[./]|~\/|\w:[\\/])/.test(spec) || /^[^:@]+(\.whl|\.tgz)$/.test(spec);
  return isPath ? spec.replace(/^(file|link):/, "") : undefined;
}

/** Looks from the program's directory upwards, since a workspace's root may list it. */
export function npmDependency(project: Project, name: string): Dependency | undefined {
  for (const directory of ancestors(programDirectory(project))) {
    const manifest = join(directory, "package.json");
    const { dependencies, devDependencies, optionalDependencies } = asBag(readJson(manifest));
    const spec = { ...asBag(optionalDependencies), ...asBag(devDependencies), ...asBag(dependencies) }[name];
    if (typeof spec === "string") return { manifest, spec, path: localPath(spec) };
  }
  return undefined;
}

export function pythonDependency(project: Project, name: string): Dependency | undefined {
  const { manifest } = pythonToolchain(project);
  const [spec, ...others] = manifest.endsWith(".toml")
    ? inPyproject(readText(manifest), name)
    : logicalLines(attempt(() => openText(manifest).text) ?? "").filter((line) => isRequirementOf(name, line));
  return spec === undefined
    ? undefined
    : { manifest, spec: [spec, ...others].join(""), path: localPath(sourceIn(spec)) };
}

/** Steppe's package. A project in any language may take it from npm, and a Python one as a wheel. */
export const steppeDependency = (project: Project) =>
  (runtimeOf(project).name === "python" ? pythonDependency(project, STEPPE) : undefined) ??
  npmDependency(project, STEPPE);

export const sdkDependency = (project: Project, name: PackageName) =>
  runtimeOf(project).name === "python"
    ? pythonDependency(project, `pulumi-${name}`)
    : npmDependency(project, `@pulumi/${name}`);

export const isNpm = ({ manifest }: Dependency): boolean => basename(manifest) === "package.json";

export const directoryOf = ({ manifest }: { manifest: string }): string => dirname(manifest);

/** Whether the dependency comes from a path that a clone would not have. */
export const isOfThisMachine = (project: Project, { manifest, path }: Dependency): boolean =>
  path !== undefined &&
  (isAbsolute(path) || path.startsWith("~") || !isInside(repositoryOf(project), resolve(dirname(manifest), path)));

/** The lines of a requirements.txt, each with its continuations and its line end. */
export const logicalLines = (text: string): string[] => text.match(/(?:\\\r?\n|[^\n])+\n?|\n/g) ?? [];

/** A requirement without its options, its extras, its marker and its comment. */
const sourceIn = (line: string): string =>
  line
    .replace(/^\s*(-e|--editable)\s+/, "")
    .replace(/(;|(^|\s)(#|--|\\\r?\n)).*/s, "")
    .replace(/\[[\w, -]+\](?=\s*(@|$))/, "")
    .trim();

/** A requirement names a package, or gives a wheel or a directory of it such as `sdks/nomad`. */
export function isRequirementOf(name: string, line: string): boolean {
  const source = sourceIn(line).toLowerCase();
  const pattern = name.replace("-", "[-_.]");
  const forms = [`^${pattern}(?![\\w.-])`, `(^|[/\\\\])${pattern}-\\d[^/]*\\.whl`];
  const folder = `^[^:]*sdks?[/\\\\](python[/\\\\])?${name.replace("pulumi-", "")}/?$`;
  return new RegExp([...forms, folder].join("|")).test(source);
}

function inPyproject(text: string, name: string): string[] {
  const data = asBag(attempt(() => parseToml(text)));
  const tool = (key: string) => asBag(asBag(data.tool)[key]);
  const lists = [asBag(data.project).dependencies, ...Object.values(asBag(data["dependency-groups"]))];
  const requirements = lists.flatMap(asList).map(String);
  // uv and Poetry keep the source beside the list.
  const sources = Object.entries({ ...asBag(tool("poetry").dependencies), ...asBag(tool("uv").sources) })
    .filter(([key]) => isRequirementOf(name, key))
    .flatMap(([, source]) => [source].flat())
    .map(asBag)
    .map(({ path, url = name }) => (typeof path === "string" ? (localPath(path) ?? `./${path}`) : String(url)));
  return sources.length > 0 ? sources : requirements.filter((line) => isRequirementOf(name, line));
}

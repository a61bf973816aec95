/** Finds the SDKs and the providers that a project uses, in any language. */
import { basename, dirname, join, relative } from "node:path";
import { globSync } from "tinyglobby";
import { asBag, type Bag } from "../model/value.ts";
import { sdkDependency } from "./dependencies.ts";
import { ancestors, attempt, findUp, namesIn, readJson, readText } from "./files.ts";
import { isSteppeVersion, type PackageName, packageNames } from "./packages.ts";
import { type Project, packageEntry, pluginEntries, programDirectory, readYaml } from "./project.ts";
import { javaBuildFile, javaPackageIn, pythonToolchain, sitePackagesOf } from "./toolchain.ts";

export interface Sdk {
  /** The plugin version that the SDK asks Pulumi for. */
  version: string;
  /** The file from which the version was read. */
  file: string;
  /** The address from which the SDK says that its plugin can be downloaded. */
  server?: string;
  /** Whether `pulumi install` tries to download its plugin. */
  downloads: boolean;
}

const sdkOf = (file: string, { version, downloadUrl, server = downloadUrl, resource }: Bag): Sdk[] =>
  typeof version === "string"
    ? [{ version, file, server: server ? String(server) : undefined, downloads: resource !== false }]
    : [];

function readManifest(file: string): Sdk[] {
  const manifest = asBag(file.endsWith(".yaml") ? attempt(() => readYaml(file).data) : readJson(file));
  return sdkOf(file, { ...manifest, ...asBag(manifest.pulumi) });
}

/** The SDKs whose sources are in a directory. */
export function sdksIn(cwd: string): Sdk[] {
  const manifests = ["{package,plugin,pulumi-plugin}.json", "*-*.yaml", "{*,go/*}/pulumi-plugin.json"];
  return globSync(manifests, { cwd, absolute: true, ignore: ["build", "node_modules"] })
    .sort()
    .flatMap(readManifest);
}

/** The SDKs of one package that the project has, the installed ones first. Their files are relative to the project. */
export function sdksOf(project: Project, name: PackageName): Sdk[] {
  const main = programDirectory(project);
  const [goMod, javaBuild] = [findUp(main, "go.mod"), javaBuildFile(project)];
  const places = [
    ...new Set([main, project.directory, ...[goMod, javaBuild].flatMap((file) => (file ? dirname(file) : []))]),
  ];
  const installed = [
    ...ancestors(main).map((above) => join(above, "node_modules", "@pulumi", name, "package.json")),
    ...sitePackages(project).map((site) => join(site, `pulumi_${name}`, "pulumi-plugin.json")),
  ];
  const generated = places.flatMap((place) => [javaPackageIn(place, "resources", name), join(place, "sdks", name)]);
  const pins = [
    `pulumi[-_.]${name}(?:/sdk/v\\d+ v|\\s*==\\s*|"\\s+Version=")`,
    `com\\.pulumi:${name}:`,
    `<artifactId>${name}</artifactId>\\s*<version>`,
  ];
  const pin = new RegExp(`(?:${pins.join("|")})(\\d+\\.\\d+\\.\\d+)`, "i");
  const lists = places
    .flatMap((place) => namesIn(place).map((file) => join(place, file)))
    .filter((file) =>
      /^(requirements.*\.txt|pyproject\.toml|go\.mod|pom\.xml|build\.gradle.*|.*\.[cf]sproj)$/.test(basename(file)),
    );
  return [
    ...installed.flatMap(readManifest),
    ...generated.flatMap(sdksIn),
    ...lists.flatMap((file) => sdkOf(file, { version: pin.exec(readText(file))?.[1] })),
  ].map((sdk) => ({ ...sdk, file: relative(project.directory, sdk.file) }));
}

export const hasSteppeSdk = (project: Project, name: PackageName): boolean =>
  sdksOf(project, name).some(({ version }) => isSteppeVersion(name, version));

function sitePackages(project: Project): string[] {
  const { environment } = pythonToolchain(project);
  return (environment ? [environment] : ["venv", ".venv"].map((name) => join(project.directory, name))).flatMap(
    sitePackagesOf,
  );
}

const SOURCES = ["**/*.{js,cjs,mjs,ts,cts,mts,py,go,cs,fs,java}", "**/{Pulumi,Main}*.{yaml,yml}"];
const NOT_SOURCES = ["**/{node_modules,venv,site-packages,vendor,sdks}", "{bin,obj,target,dist,build}"];

/** Whether the program or a stack's configuration names a provider. */
function isMentioned(project: Project, name: PackageName): boolean {
  const [inYaml, imported] = [
    new RegExp(`\\b${name}:[a-zA-Z]|providers:${name}\\b`),
    new RegExp(`pulumi[-_./]${name}\\b`, "i"),
  ];
  return [...new Set([project.directory, programDirectory(project)])]
    .flatMap((cwd) => globSync(SOURCES, { cwd, absolute: true, ignore: NOT_SOURCES, followSymbolicLinks: false }))
    .some((file) => (/\.ya?ml$/.test(file) ? inYaml : imported).test(readText(file)));
}

/** The providers that the project names anywhere: among its plugins or dependencies, in its program or in a stack. */
export const providersOf = (project: Project): PackageName[] =>
  packageNames.filter(
    (name) =>
      pluginEntries(project.data).some((entry) => entry.name === name) ||
      packageEntry(project, name) ||
      sdkDependency(project, name) ||
      sdksOf(project, name).length > 0 ||
      isMentioned(project, name),
  );

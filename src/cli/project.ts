import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { parseDocument } from "yaml";
import { asBag, asList, type Bag, isBag } from "../model/value.ts";
import { ancestors, findUp, isFile, openText, type TextFile } from "./files.ts";

/** The file endings, in the order that Pulumi tries them. */
export const EXTENSIONS = [".json", ".yaml", ".yml"];

/** A project or stack file. */
export interface YamlFile extends TextFile {
  data: Bag;
}

export interface Project extends YamlFile {
  directory: string;
}

/** The project of this directory or the nearest one above it. */
export function findProject(cwd: string): Project | undefined {
  const file = findUp(cwd, ...EXTENSIONS.map((end) => `Pulumi${end}`));
  return file ? { ...readYaml(file), directory: dirname(file) } : undefined;
}

export function readYaml(file: string): YamlFile {
  const opened = openText(file);
  const document = parseYaml(opened.text);
  const [error] = document.errors;
  if (error) throw new Error(`${file} is not valid YAML: ${error.message.split("\n")[0]?.replace(/:$/, "")}`);
  const data: unknown = document.toJS() ?? {};
  if (!isBag(data)) throw new Error(`${file} must hold keys and values, such as "name: shop".`);
  return { ...opened, data };
}

/**
 * Parses YAML as Pulumi does. A lone carriage return ends a line, and replacing it keeps every position. Whatever
 * follows a later `---` is ignored, which the parser does at this log level.
 */
export const parseYaml = (text: string) =>
  parseDocument(text.replace(/\r(?!\n)/g, "\n"), { merge: true, logLevel: "silent" });

export function runtimeOf({ data }: Project): { name: string; options: Bag } {
  const { name, options } = isBag(data.runtime) ? data.runtime : { name: data.runtime, options: undefined };
  return { name: String(name ?? ""), options: asBag(options) };
}

/** Where the program is, with its list of dependencies. */
export function programDirectory({ directory, data }: Project): string {
  const main = resolve(directory, typeof data.main === "string" ? data.main : "");
  return isFile(main) ? dirname(main) : main;
}

/** The directory that a clone of the project would bring: its repository, or else just the project. */
export const repositoryOf = ({ directory }: Project): string =>
  ancestors(directory).find((above) => existsSync(join(above, ".git"))) ?? directory;

/** One item of `plugins.providers`. */
export interface PluginEntry {
  name: string;
  path: string;
  version?: string;
}

export const pluginEntries = (data: unknown): PluginEntry[] =>
  asList(asBag(asBag(data).plugins).providers)
    .map(asBag)
    .map(({ name, path, version }) => ({
      name: String(name),
      path: String(path ?? ""),
      version: version ? String(version) : undefined,
    }));

/** What `packages` gives for one package. */
export function packageEntry({ data }: Project, name: string) {
  const entry = asBag(data.packages)[name];
  const { source, version, pluginDownloadURL }: Bag = isBag(entry) ? entry : { source: entry };
  if (typeof source !== "string") return undefined;
  const [, bare = source, suffix] = /^(.+)@(v?\d[^/\\]*)$/.exec(source) ?? [];
  return { source: bare, version: (version ? String(version) : suffix)?.replace(/^v/, ""), server: pluginDownloadURL };
}

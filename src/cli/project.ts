import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseDocument } from "yaml";
import { asBag, asList, type Bag, isBag } from "../model/value.ts";
import { ancestors, isFile } from "./files.ts";

/** In the order that Pulumi tries them. */
export const EXTENSIONS = [".json", ".yaml", ".yml"];

/** A project or stack file, with what it takes to write it back as it was. */
export interface YamlFile {
  file: string;
  encoding: "utf8" | "utf16le";
  bom: string;
  text: string;
  data: Bag;
}

export interface Project extends YamlFile {
  directory: string;
}

/** The project of this directory or the nearest one above it. */
export function findProject(cwd: string): Project | undefined {
  const candidates = ancestors(cwd).flatMap((directory) => EXTENSIONS.map((end) => join(directory, `Pulumi${end}`)));
  const file = candidates.find(isFile);
  return file ? { ...readYaml(file), directory: dirname(file) } : undefined;
}

export function readYaml(file: string): YamlFile {
  const bytes = readFileSync(file);
  // Windows PowerShell saves UTF-16, which Pulumi reads.
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? "utf16le" : "utf8";
  const [, bom = "", text = ""] = /^(\uFEFF?)(.*)$/s.exec(bytes.toString(encoding)) ?? [];
  if (text.includes("\0") || !Buffer.from(bom + text, encoding).equals(bytes)) {
    throw new Error(`${file} is not UTF-8 text. Save it as UTF-8.`);
  }
  const document = parseYaml(text);
  const [error] = document.errors;
  if (error) throw new Error(`${file} is not valid YAML: ${error.message.split("\n")[0]?.replace(/:$/, "")}`);
  const data: unknown = document.toJS() ?? {};
  if (!isBag(data)) throw new Error(`${file} must hold keys and values, such as "name: shop".`);
  return { file, encoding, bom, text, data };
}

/** A lone carriage return ends a line for Pulumi too. The swap keeps every position. */
export const parseYaml = (text: string) => parseDocument(text.replace(/\r(?!\n)/g, "\n"), { merge: true });

/** Writes in place, which keeps the file's mode, owner and links. */
export const rewrite = ({ file, encoding, bom }: YamlFile, text: string): void =>
  writeFileSync(file, bom + text, encoding);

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
export function packageEntry({ data }: Project, name: string): { source: string; version?: string } | undefined {
  const entry = asBag(data.packages)[name];
  const { source, version } = isBag(entry) ? entry : { source: entry, version: undefined };
  if (typeof source !== "string") return undefined;
  const [, bare = source, suffix] = /^(.+)@(v?\d[^/\\]*)$/.exec(source) ?? [];
  return { source: bare, version: (version ? String(version) : suffix)?.replace(/^v/, "") };
}

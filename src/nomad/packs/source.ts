import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Operation } from "../../model/context.ts";
import { isInside } from "./files.ts";
import { checkOut } from "./git.ts";

/** Where a pack's files are on this machine. */
export interface Location {
  folder: string;
  /** The source's top folder, all of which the pack may read. */
  top: string;
  /** The branch, tag or commit that was asked for, if any. */
  ref: string;
  /** The repository's URL without credentials, and the commit. A folder has neither. */
  repository?: string;
  commit?: string;
}

const URL_START = /^([a-z][a-z\d+.-]*:\/\/|[\w.-]+@[\w.-]+:)/i;
/** The way in which nomad-pack's users name a registry. */
const HOSTED = /^(github\.com|gitlab\.com|bitbucket\.org)\//;

function urlOf(source: string): string | undefined {
  if (URL_START.test(source)) return source;
  return HOSTED.test(source) && !existsSync(source) ? `https://${source}` : undefined;
}

interface Inputs {
  source: string;
  path?: string;
  ref?: string;
}

/** Parses a repository's address as Terraform and nomad-pack write it: `git::<url>//<folder>?ref=<ref>`. */
function split({ source: given, path = "", ref = "" }: Inputs): Required<Inputs> {
  const whole = given.trim().replace(/^git::/, "");
  if (existsSync(whole) && !given.includes("git::")) return { source: whole, path, ref };
  const [, address = "", query] = /^([^?]*)(?:\?(.*))?$/s.exec(whole) ?? [];
  // On GitHub, whatever follows the repository's name is a folder.
  const [, source = address, folder = ""] =
    /^(github\.com\/[^/]+\/[^/]+)\/+(.*)$/s.exec(address) ?? /^(.*?[^:/])\/\/(.*)$/s.exec(address) ?? [];
  const parameters = new URLSearchParams(query?.replaceAll("+", "%2B"));
  const [unknown] = [...parameters.keys()].filter((name) => name !== "ref" && name !== "depth");
  if (unknown) throw new Error(`the source has the parameter "${unknown}", and only ref and depth are understood`);
  const named = parameters.get("ref");
  if (named && ref && named !== ref) throw new Error(`ref is "${ref}", but the source says "${named}". Give only one`);
  return { source, path: [folder, path].filter(Boolean).join("/"), ref: named || ref };
}

export async function locate(given: Inputs, operation: Operation): Promise<Location> {
  const [, credentials] = /^\s*(?:git::)?https?:\/\/([^/]+)@/i.exec(given.source) ?? [];
  for (const secret of credentials?.split(":").slice(-1) ?? []) operation.hide(secret);
  const inputs = split(given);
  const { source, path, ref } = inputs;
  const url = urlOf(source) ?? (ref ? resolve(source) : undefined);

  const checkout =
    url === undefined ? undefined : await checkOut(url, ref.trim().replace(/^(latest)?$/, "HEAD"), operation);
  const top = checkout?.folder ?? resolve(source);
  const folder = join(top, path);
  if (!isInside(top, folder)) throw new Error(`the path "${path}" leads out of the source`);
  if (!existsSync(join(folder, "metadata.hcl"))) throw new Error(`${noPack(top, inputs)}${suggestion(top)}`);
  return { folder, top, ref, commit: checkout?.commit, repository: urlOf(source)?.replace(`${credentials}@`, "") };
}

function noPack(top: string, { source, path }: Inputs): string {
  if (!existsSync(top)) return `there is no folder "${source}"; a relative one starts from the program's directory`;
  return `${path ? `"${path}" in the source` : "the source"} is not a pack, since it has no metadata.hcl`;
}

/** A registry keeps its packs under `packs`. */
function suggestion(top: string): string {
  const packs = existsSync(join(top, "packs")) ? readdirSync(join(top, "packs")).sort() : [];
  const found = packs.filter((name) => existsSync(join(top, "packs", name, "metadata.hcl")));
  return found.length > 0 ? `. Set path to one of ${found.map((name) => `packs/${name}`).join(", ")}` : "";
}

import { mkdir, realpath, rename, rm, symlink } from "node:fs/promises";
import { basename, join } from "node:path";
import { isFile, onPath } from "../../src/cli/files.ts";
import { messageOf } from "../../src/model/errors.ts";
import { compareVersions } from "../../src/model/releases.ts";
import { withLock } from "../lock.ts";
import { cacheDirectory } from "../paths.ts";
import { run, say } from "../run.ts";
import { fromRelease } from "./release.ts";
import { fromConda, fromGo, fromNpm, NotOffered, type Source, type ToolName } from "./sources.ts";
import { fitVersions, versions } from "./versions.ts";

export { oldVersions, versions } from "./versions.ts";

/** The quickest source comes first, since a build with Go takes minutes. */
const sources: Record<string, Source> = {
  "conda-forge": fromConda,
  npm: fromNpm,
  "release archive": fromRelease,
  Go: fromGo,
};

/** The path of a tool: from PATH, from the cache, or installed into the cache by the first source that has it. */
export async function findTool(name: ToolName, version: string = versions[name]): Promise<string> {
  return (await installedTool(name, version)) ?? withLock(prefixOf(name, version), () => install(name, version));
}

/** The path of a tool that is at hand with no download or build. */
export async function installedTool(name: ToolName, version: string = versions[name]): Promise<string | undefined> {
  const ambient = onPath(name);
  if (ambient && fits(name, await versionOf(name, ambient), version)) return ambient;
  return isFile(cachedPath(name, version)) ? cachedPath(name, version) : undefined;
}

/** Fills `directory` with links to Node.js and the given tools. */
export async function linkTools(directory: string, tools: string[]): Promise<void> {
  await mkdir(directory, { recursive: true });
  for (const tool of [process.execPath, ...tools]) {
    const link = join(directory, basename(tool));
    // The tool may have been found on PATH as this very link.
    await symlink(await realpath(tool), `${link}.${process.pid}`);
    await rename(`${link}.${process.pid}`, link);
  }
}

const prefixOf = (name: ToolName, version: string) => join(cacheDirectory(), `${name}-${version}`);
const cachedPath = (name: ToolName, version: string) => join(prefixOf(name, version), "bin", name);

/** A request for an old release is exact. So is every request under `STEPPE_PINNED_TOOLS`, which makes a run repeatable. */
function fits(name: ToolName, found: string | undefined, wanted: string): boolean {
  const range = wanted === versions[name] && !process.env.STEPPE_PINNED_TOOLS && fitVersions[name];
  // A suffix marks a prerelease, or an Enterprise build that would not start without a licence.
  if (!range || !found || !/^[\d.]+$/.test(found)) return found === wanted;
  return compareVersions(range[0], found) <= 0 && compareVersions(found, range[1]) < 0;
}

export async function versionOf(name: ToolName, path: string): Promise<string | undefined> {
  const env = { ...process.env, CHECKPOINT_DISABLE: "1", PULUMI_SKIP_UPDATE_CHECK: "true" };
  const output = await run(path, [name === "pulumi" ? "version" : "--version"], { env }).catch(() => "");
  return /\d+\.\d+\.\d+\S*/.exec(output)?.[0];
}

async function install(name: ToolName, version: string): Promise<string> {
  const path = cachedPath(name, version);
  if (isFile(path)) return path;
  const prefix = prefixOf(name, version);
  // Only a whole installation gets the real name, so an interrupted one is never mistaken for it.
  const partial = `${prefix}.partial`;
  const failures: string[] = [];
  for (const [label, source] of Object.entries(sources)) {
    await rm(partial, { recursive: true, force: true });
    try {
      await source(name, version, partial);
      await rm(prefix, { recursive: true, force: true });
      await rename(partial, prefix);
      return path;
    } catch (error) {
      failures.push(`  ${label}: ${messageOf(error)}`);
      if (!(error instanceof NotOffered)) say(`Could not get ${name} by ${label}: ${messageOf(error)}`);
    }
  }
  await rm(partial, { recursive: true, force: true });
  throw new Error(`Could not get ${name} ${version}. Put that version on PATH and try again.\n${failures.join("\n")}`);
}

/** Everything that a release holds, in one flat directory. */
import { createHash } from "node:crypto";
import { copyFile, cp, mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import { asJson } from "../../src/cli/host.ts";
import { type Platform, platforms } from "../../src/cli/platforms.ts";
import { packTarball } from "../../src/cli/use/tarball.ts";
import { type Build, buildExecutables, buildSchemas, packageNames, schemaFile, usualBuild } from "../build/index.ts";
import { buildStandalone, thisPlatform } from "../build/standalone.ts";
import { dist, root } from "../paths.ts";
import { say } from "../run.ts";
import { languages } from "../sdk/hosts.ts";
import { buildSdks, sdkDirectory } from "../sdk/index.ts";
import { packArchives } from "./archives.ts";
import { packLargeWheel, packSdkWheels, packSmallWheel } from "./wheels.ts";

export interface ReleaseOptions {
  /** Where the directory will be served. */
  url?: string;
  /** Names of platforms, or `all`. The default is this machine's. */
  platform?: string[];
}

/** Replaces `out`, once the whole release has been made. */
export async function buildRelease(options: ReleaseOptions, out = join(dist, "release")): Promise<string> {
  const [url, chosen] = [options.url === undefined ? undefined : downloadUrl(options.url), choose(options.platform)];
  // The work folder is inside the checkout, where the SDKs' compiler finds Pulumi's types.
  await mkdir(dist, { recursive: true });
  const work = await mkdtemp(join(dist, "release-"));
  const [build, files] = [url ? { directory: join(work, "build"), url } : usualBuild, join(work, "files")];
  try {
    await mkdir(files);
    await packPortable(build, work, files);
    for (const platform of chosen) {
      const standalone = await buildStandalone(build, platform.name);
      say(`Packing the archives and the wheel for ${platform.name} (under a minute)`);
      await Promise.all([
        packArchives(standalone, platform.name, files),
        packLargeWheel(standalone, platform, work, files),
      ]);
    }
    await writeChecksums(files);
    await rm(out, { recursive: true, force: true });
    await rename(files, out);
    return out;
  } finally {
    await rm(work, { recursive: true, force: true, maxRetries: 3 });
  }
}

function downloadUrl(given: string): string {
  const url = URL.parse(given);
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error(`--url takes an https:// address, not "${given}".`);
  if (url.username || url.password) throw new Error("--url cannot hold credentials: every stack would record them.");
  if (/[?#]/.test(url.href)) throw new Error("--url cannot hold ? or #: Pulumi adds a file's name to its end.");
  return url.href.replace(/\/+$/, "");
}

function choose(names = [thisPlatform]): Platform[] {
  const known = platforms.map(({ name }) => name);
  const unknown = names.find((name) => name !== "all" && !known.includes(name));
  if (unknown) throw new Error(`--platform takes all, or any of ${known.join(", ")}; not ${unknown}.`);
  return platforms.filter(({ name }) => names.includes(name) || names.includes("all"));
}

/** What is the same on every platform: the npm package, the small wheel, the schemas and the SDKs. */
async function packPortable(build: Build, work: string, out: string): Promise<void> {
  say("Building the npm package and the SDKs");
  const staged = join(work, "npm");
  await cp(await buildExecutables(build), join(staged, "dist", "bin"), { recursive: true });
  await cp(await buildSchemas(build), join(staged, "dist", "schema"), { recursive: true });
  for (const file of ["LICENSE", "README.md"]) await copyFile(join(root, file), join(staged, file));
  const { devDependencies, overrides, scripts, ...prebuilt } = manifest;
  await writeFile(join(staged, "package.json"), asJson(prebuilt));
  await packTarball(staged, out);
  await packSmallWheel(join(staged, "dist", "bin"), work, out);

  for (const language of languages) await buildSdks(language, build);
  for (const name of packageNames) {
    await copyFile(schemaFile(name, build), join(out, `${name}-schema.json`));
    await packTarball(sdkDirectory("nodejs", name, build), out);
  }
  await packSdkWheels(build, work, out);
}

async function writeChecksums(directory: string): Promise<void> {
  let lines = "";
  for (const name of (await readdir(directory)).sort()) {
    const bytes = await readFile(join(directory, name));
    lines += `${createHash("sha256").update(bytes).digest("hex")}  ${name}\n`;
  }
  await writeFile(join(directory, "SHA256SUMS"), lines);
}

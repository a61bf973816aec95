import { copyFile, link, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { makeIfStale } from "../files.ts";
import { cacheDirectory, root } from "../paths.ts";
import { run, say } from "../run.ts";
import { findTool, versions } from "../tools/index.ts";
import { buildExecutables, executables, notices, usualBuild } from "./index.ts";
import { standaloneEntry } from "./launcher.ts";

export const thisPlatform = `${process.platform.replace("win32", "windows")}-${process.arch.replace("x64", "amd64")}`;

export const executableName = (name: string, platform: string) => (/^windows/.test(platform) ? `${name}.exe` : name);

const bunNotice = `The executable also contains Bun ${versions.bun} (MIT), which links JavaScriptCore (LGPL-2) and other libraries.
Their licences, and how to relink, are at https://github.com/oven-sh/bun/blob/bun-v${versions.bun}/LICENSE.md.\n\n`;

/** Brings `dist/standalone` up to date, and returns its path. It holds one executable, linked under three names. */
export async function buildStandalone(build = usualBuild, platform = thisPlatform): Promise<string> {
  const [bin, bun] = [await buildExecutables(build), await findTool("bun")];
  const out = join(build.directory, platform === thisPlatform ? "standalone" : `standalone-${platform}`);
  return makeIfStale(out, [bin, import.meta.dirname, join(root, "scripts", "tools", "versions.ts")], async () => {
    say(`Compiling the standalone executable for ${platform}`);
    await rm(out, { recursive: true, force: true });
    await mkdir(out);
    const [entry, steppe] = [join(out, "main.cjs"), executableName("steppe", platform)];
    await writeFile(entry, standaloneEntry(executables, "../bin"));
    // A plugin starts in the user's project, and must not load that project's .env or bunfig.toml.
    const flags = ["--compile", "--bytecode", "--no-compile-autoload-dotenv", "--no-compile-autoload-bunfig"];
    flags.push("--compile-jit-policy=32");
    if (platform !== thisPlatform) flags.push(...(await crossCompiling(platform)));
    await run(bun, ["build", ...flags, entry, "--outfile", steppe], { cwd: out });
    await rm(entry);
    for (const name of executables.filter((name) => name !== "steppe")) {
      await link(join(out, steppe), join(out, executableName(name, platform)));
    }
    await copyFile(join(root, "LICENSE"), join(out, "LICENSE"));
    await writeFile(join(out, notices), bunNotice + (await readFile(join(bin, notices), "utf8")));
  });
}

/** Bun would fetch another platform's runtime by itself, but npm knows the user's registry and checks the download. */
async function crossCompiling(platform: string): Promise<string[]> {
  const target = `bun-${platform.replace("amd64", "x64").replace("arm64", "aarch64")}`;
  const prefix = join(cacheDirectory(), `${target}-${versions.bun}`);
  await makeIfStale(prefix, [], () =>
    // Without --force, npm refuses a package that is meant for another platform.
    run("npm", [
      "install",
      "--prefix",
      prefix,
      "--force",
      "--no-audit",
      "--no-fund",
      `@oven/${target}@${versions.bun}`,
    ]),
  );
  const runtime = join(prefix, "node_modules", "@oven", target, "bin", executableName("bun", platform));
  return [`--target=${target}`, `--compile-executable-path=${runtime}`];
}

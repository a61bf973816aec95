import { copyFile, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { makeIfStale } from "../files.ts";
import { dist, executableSuffix, root } from "../paths.ts";
import { run, say } from "../run.ts";
import { findTool, versions } from "../tools/index.ts";
import {
  buildExecutables,
  buildSchemas,
  executables,
  noticesFile,
  type PackageName,
  packageNames,
  schemaFile,
} from "./index.ts";

const notices = basename(noticesFile);

const bunNotice = `Each executable also contains Bun ${versions.bun} (MIT), which links JavaScriptCore (LGPL-2) and other libraries.
Their licences, and how to relink, are at https://github.com/oven-sh/bun/blob/bun-v${versions.bun}/LICENSE.md.\n\n`;

/** Brings the executables in `dist/standalone` up to date, and returns that path. */
export async function buildStandalone(): Promise<string> {
  const [bin, bun, out] = [await buildExecutables(), await findTool("bun"), join(dist, "standalone")];
  return makeIfStale(out, [bin, join(root, "scripts", "tools", "versions.ts")], async () => {
    say("Compiling the standalone executables");
    await mkdir(out, { recursive: true });
    // A plugin starts in the user's project, whose .env and bunfig.toml are none of its business.
    const flags = ["--compile", "--bytecode", "--no-compile-autoload-dotenv", "--no-compile-autoload-bunfig"];
    for (const name of executables) {
      await run(bun, ["build", ...flags, join(bin, `${name}.cjs`), "--outfile", name], { cwd: out });
    }
    await copyFile(join(root, "LICENSE"), join(out, "LICENSE"));
    await writeFile(join(out, notices), bunNotice + (await readFile(noticesFile, "utf8")));
  });
}

const platform = `${process.platform.replace("win32", "windows")}-${process.arch.replace("x64", "amd64")}`;

/** Packs one plugin into `out`, under the name that Pulumi gives plugin archives. */
export async function packPlugin(name: PackageName, out: string): Promise<string> {
  await buildSchemas();
  return pack(`pulumi-resource-${name}`, schemaFile(name), [`pulumi-resource-${name}`], out);
}

/** Packs each plugin, and all three executables together. */
export async function packStandalone(): Promise<string> {
  const out = join(await buildStandalone(), "archives");
  await rm(out, { recursive: true, force: true });
  await mkdir(out);
  say("Packing the archives (under a minute)");
  await Promise.all([
    pack("steppe", join(root, "package.json"), executables, out),
    ...packageNames.map((name) => packPlugin(name, out)),
  ]);
  return out;
}

async function pack(name: string, manifest: string, members: string[], out: string): Promise<string> {
  const { version } = JSON.parse(await readFile(manifest, "utf8"));
  const archive = `${name}-v${version}-${platform}.tar.gz`;
  const files = [...members.map((member) => member + executableSuffix), "LICENSE", notices];
  await run("tar", ["-czf", archive, "-C", await buildStandalone(), ...files], { cwd: out });
  return join(out, archive);
}

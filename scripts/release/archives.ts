import { join } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import { packageNames, packages } from "../../src/cli/packages.ts";
import { executables, notices } from "../build/index.ts";
import { executableName } from "../build/standalone.ts";
import { run } from "../run.ts";

/** Packs each plugin under the name that Pulumi downloads, and the executable under all three of its names. */
export async function packArchives(standalone: string, platform: string, out: string): Promise<void> {
  const pack = (name: string, version: string, members = [name]) => {
    const files = [...members.map((member) => executableName(member, platform)), "LICENSE", notices];
    return run("tar", ["-czf", join(out, `${name}-v${version}-${platform}.tar.gz`), "-C", standalone, ...files]);
  };
  // tar stores the later names as links to the first, so only the first can be unpacked alone.
  const steppeFirst = [...new Set(["steppe", ...executables])];
  await Promise.all([
    pack("steppe", manifest.version, steppeFirst),
    ...packageNames.map((name) => pack(`pulumi-resource-${name}`, packages[name].version)),
  ]);
}

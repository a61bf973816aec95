import { cp } from "node:fs/promises";
import { join } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import { asJson } from "../../src/cli/host.ts";
import type { Platform } from "../../src/cli/platforms.ts";
import { type Build, notices, packageNames } from "../build/index.ts";
import { executableName } from "../build/standalone.ts";
import { writeAtomically } from "../files.ts";
import { pythonWith } from "../python.ts";
import { run } from "../run.ts";
import { sdkDirectory } from "../sdk/index.ts";
import { wheelTools } from "../tools/versions.ts";

const python = async (...args: string[]) => run(await pythonWith(wheelTools), args);

export async function packSdkWheels(build: Build, work: string, out: string): Promise<void> {
  // setuptools leaves its own files among the sources, so it gets copies.
  for (const name of packageNames) await cp(sdkDirectory("python", name, build), join(work, name), { recursive: true });
  const sources = packageNames.map((name) => join(work, name));
  await python("-m", "pip", "wheel", "-q", "--no-deps", "--no-build-isolation", "--wheel-dir", out, ...sources);
}

/** A wheel whose one script is the standalone executable. */
export async function packSteppeWheel(standalone: string, platform: Platform, work: string, out: string) {
  const [tree, stem] = [join(work, `wheel-${platform.name}`), `pulumi_steppe-${manifest.version}`];
  const fields = (values: object) => Object.entries(values).map(([key, value]) => `${key}: ${value}\n`);
  const texts = {
    [`${stem}.dist-info/METADATA`]: fields({
      "Metadata-Version": "2.1",
      Name: manifest.name,
      Version: manifest.version,
      Summary: manifest.description,
      License: manifest.license,
    }).join(""),
    [`${stem}.dist-info/WHEEL`]: fields({
      "Wheel-Version": "1.0",
      Generator: "steppe",
      "Root-Is-Purelib": false,
      Tag: `py3-none-${platform.wheelTag}`,
    }).join(""),
    // Without this, `pulumi install` takes any package named pulumi-… for an SDK, and looks for its plugin.
    "pulumi_steppe/pulumi-plugin.json": asJson({ resource: false }),
    "pulumi_steppe/__init__.py": "",
  };
  for (const [path, text] of Object.entries(texts)) await writeAtomically(join(tree, path), text);
  for (const file of ["LICENSE", notices]) await cp(join(standalone, file), join(tree, `${stem}.dist-info`, file));

  const [scripts, steppe] = [join(tree, `${stem}.data`, "scripts"), executableName("steppe", platform.name)];
  await cp(join(standalone, steppe), join(scripts, steppe));
  await python("-m", "wheel", "pack", tree, "--dest-dir", out);
}

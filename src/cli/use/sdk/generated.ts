/** The steps from what Pulumi's generators write to an SDK that can be installed. */
import { copyFileSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { asJson } from "../../host.ts";

/**
 * In Pulumi 3.277, `pulumi install` ignores a project's `plugins`, and downloads the plugin of every SDK that says it
 * has one. Pulumi's own site has no version of Steppe's, so an SDK that names no other address must say that there is
 * nothing to get.
 */
function declareDownload(file: string, key?: string): void {
  const manifest = JSON.parse(readFileSync(file, "utf8"));
  const plugin = key ? manifest[key] : manifest;
  plugin.resource = Boolean(plugin.server);
  writeFileSync(file, asJson(manifest));
}

const describe = (directory: string, name: string) =>
  writeFileSync(join(directory, "README.md"), `The SDK of Steppe's ${name} provider for Pulumi.\n`);

/** The arguments of `tsc`, beside the SDK's own strict settings. Maps would lead to sources that are not shipped. */
export const COMPILER_FLAGS = ["--declarationMap", "false", "--sourceMap", "false"];

/** Completes a compiled Node.js SDK, and gives the directory that its makers would publish. */
export function finishNodeSdk(sources: string, name: string): string {
  const compiled = join(sources, "bin");
  copyFileSync(join(sources, "package.json"), join(compiled, "package.json"));
  declareDownload(join(compiled, "package.json"), "pulumi");
  describe(compiled, name);
  return compiled;
}

export function finishPythonSdk(sources: string, name: string): string {
  declareDownload(join(sources, `pulumi_${name}`, "pulumi-plugin.json"));
  // pyproject.toml names a README that the generator does not write, and pip warns of that.
  describe(sources, name);
  return sources;
}

/** Moves the package to the path that it has in the published module. */
export function finishGoSdk(sources: string, name: string): string {
  declareDownload(join(sources, name, "pulumi-plugin.json"));
  mkdirSync(join(sources, "go"));
  renameSync(join(sources, name), join(sources, "go", name));
  return sources;
}

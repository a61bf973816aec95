import { cpSync } from "node:fs";
import { join } from "node:path";
import { sdkDependency } from "../../dependencies.ts";
import { isFile } from "../../files.ts";
import { runTool } from "../../pulumi.ts";
import { nodeToolchain } from "../../toolchain.ts";
import { addPackages, dropOldCopy, specOf, vendorOf } from "../install.ts";
import { packTarball } from "../tarball.ts";
import { COMPILER_FLAGS, finishNodeSdk } from "./generated.ts";
import type { Writer } from "./writer.ts";

/** The SDKs are compiled here and kept as tarballs, so that a clone installs them with no build and no install script. */
export const writeForNode: Writer = async ({ project, sdks, work }, host) => {
  const toolchain = nodeToolchain(project);
  if (!isFile(toolchain.manifest)) throw new Error(`there is no ${toolchain.manifest} to add the SDKs to.`);
  host.err("Compiling (under a minute)\n");
  // Both SDKs ask for the same compiler and types, and find them in the directory above.
  cpSync(join(sdks[0]?.sources ?? "", "package.json"), join(work, "package.json"));
  await runTool(["npm", "install", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"], work, host);
  const packed = await Promise.all(
    sdks.map(async ({ name, sources }) => {
      await runTool(["npm", "run", "build", "--", ...COMPILER_FLAGS], sources, host);
      const file = await packTarball(finishNodeSdk(sources, name), vendorOf(toolchain));
      return { file, spec: `@pulumi/${name}@file:${specOf(toolchain, file)}`, old: sdkDependency(project, name) };
    }),
  );
  return async () => {
    const specs = packed.map(({ spec }) => spec);
    await addPackages(toolchain, specs, host);
    for (const { old, file } of packed) if (old?.manifest === toolchain.manifest) dropOldCopy(old, file);
  };
};

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { sdkDependency } from "../../dependencies.ts";
import { isFile } from "../../files.ts";
import { runTool } from "../../pulumi.ts";
import { nodeToolchain } from "../../toolchain.ts";
import { addPackages, dropOldCopy, specOf, vendorOf } from "../install.ts";
import { packTarball } from "../tarball.ts";
import { COMPILER_FLAGS, finishNodeSdk } from "./generated.ts";
import type { Writer } from "./writer.ts";

const COMPILER = "typescript@5.9.3";
/** Checking generated code would need the 110 packages of Pulumi's library, and gives the same declarations. */
const UNCHECKED = ["--noCheck", "--types", "null"];

/** The SDKs are compiled here and kept as tarballs, so that a clone installs them with no build and no install script. */
export const writeForNode: Writer = async ({ project, sdks, work }, host) => {
  const toolchain = nodeToolchain(project);
  if (!isFile(toolchain.manifest)) throw new Error(`there is no ${toolchain.manifest} to add the SDKs to.`);
  host.err("Compiling\n");
  // Both SDKs find the compiler in the directory above.
  writeFileSync(join(work, "package.json"), "{}");
  await runTool(["npm", "install", COMPILER, "--prefer-offline", "--no-audit", "--no-fund"], work, host);
  const packed = await Promise.all(
    sdks.map(async ({ name, sources }) => {
      await runTool(["npm", "run", "build", "--", ...COMPILER_FLAGS, ...UNCHECKED], sources, host);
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

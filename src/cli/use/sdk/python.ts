import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { directoryOf } from "../../dependencies.ts";
import { packages } from "../../packages.ts";
import { runTool } from "../../pulumi.ts";
import { pythonToolchain } from "../../toolchain.ts";
import { addPackages, setRequirement, specOf } from "../install.ts";
import { finishPythonSdk } from "./generated.ts";
import { assertReplaceable, replaceDirectory, type Writer } from "./writer.ts";

export const writeForPython: Writer = ({ project, sdks }, host) => {
  const toolchain = pythonToolchain(project);
  const placeOf = (name: string) => join(directoryOf(toolchain), "sdks", name);
  for (const { name } of sdks) assertReplaceable(placeOf(name), name);
  for (const { name, sources } of sdks) {
    replaceDirectory(placeOf(name), finishPythonSdk(sources, name));
    writeFileSync(join(placeOf(name), ".gitignore"), "build/\n*.egg-info/\n__pycache__/\n");
  }
  const names = sdks.map(({ name }) => name);
  const specFor = (name: string) => specOf(toolchain, placeOf(name));
  return async () => {
    if (!toolchain.manifest.endsWith(".txt")) {
      await addPackages(toolchain, names.map(specFor), host);
      // uv keeps the published SDK's version in the list, where any other installer would believe it.
      const pins = names.map((name) => `pulumi-${name}==${packages[name].version}`);
      return toolchain.manager === "uv" ? addPackages(toolchain, pins, host) : undefined;
    }
    for (const name of names) setRequirement(toolchain.manifest, `pulumi-${name}`, [specFor(name)]);
    host.err("Running pulumi install\n");
    await runTool(["pulumi", "install", "--no-plugins", "--non-interactive"], project.directory, host);
  };
};

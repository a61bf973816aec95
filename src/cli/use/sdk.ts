/** Moves a project to Steppe's SDKs, which the user's own Pulumi generates from the schemas. */
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packageSchema } from "../../model/schema.ts";
import { asBag } from "../../model/value.ts";
import { directoryOf, sdkDependency } from "../dependencies.ts";
import { isFile, namesIn, readJson } from "../files.ts";
import { asJson, type Host, UsageError } from "../host.ts";
import { isSteppeVersion, type PackageName, packages } from "../packages.ts";
import { type Project, runtimeOf } from "../project.ts";
import { runTool } from "../pulumi.ts";
import { nodeToolchain, pythonToolchain } from "../toolchain.ts";
import { COMPILER_FLAGS, finishNodeSdk, finishPythonSdk } from "./generated.ts";
import { addPackages, dropOldCopy, setRequirement, specOf, vendorOf } from "./install.ts";
import { packTarball } from "./tarball.ts";

/** Makes a project depend on the SDKs that were written into it. */
type Link = () => Promise<void>;

type Writer = (project: Project, names: PackageName[], work: string, host: Host) => Promise<Link>;

/** Writes the SDKs into the project. Nothing uses them until the function that it gives is called. */
export async function writeSdks(project: Project, names: PackageName[], host: Host): Promise<Link> {
  const language = runtimeOf(project).name;
  const write = new Map([
    ["nodejs", writeForNode],
    ["python", writeForPython],
  ]).get(language);
  if (!write) {
    throw new UsageError(
      `--sdk serves Node.js and Python projects, and this one's runtime is ${language}. Run \`steppe use\`, and then see "Other languages" in docs/install.md.`,
    );
  }
  const work = mkdtempSync(join(tmpdir(), "steppe-sdk-"));
  try {
    for (const name of names) {
      host.err(`Generating the ${name} SDK\n`);
      // The launchers supply the plugin. With a release's address, `pulumi install` would download it as well.
      const schema = { ...packageSchema(packages[name]), pluginDownloadURL: undefined };
      writeFileSync(join(work, `${name}.json`), asJson(schema));
      await runTool(
        ["pulumi", "package", "gen-sdk", `./${name}.json`, "--language", language, "--out", name],
        work,
        host,
      );
    }
    return await write(project, names, work, host);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

/** The SDKs are compiled here and kept as tarballs, so that a clone installs them with no build and no install script. */
const writeForNode: Writer = async (project, names, work, host) => {
  const toolchain = nodeToolchain(project);
  if (!isFile(toolchain.manifest)) throw new Error(`there is no ${toolchain.manifest} to add the SDKs to.`);
  const sourcesOf = (name = "") => join(work, name, "nodejs");
  host.err("Compiling (under a minute)\n");
  // Both SDKs ask for the same compiler and types, and find them in the directory above.
  cpSync(join(sourcesOf(names[0]), "package.json"), join(work, "package.json"));
  await runTool(["npm", "install", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"], work, host);
  const sdks = await Promise.all(
    names.map(async (name) => {
      await runTool(["npm", "run", "build", "--", ...COMPILER_FLAGS], sourcesOf(name), host);
      const file = await packTarball(finishNodeSdk(sourcesOf(name), name), vendorOf(toolchain));
      return { file, spec: `@pulumi/${name}@file:${specOf(toolchain, file)}`, old: sdkDependency(project, name) };
    }),
  );
  return async () => {
    await addPackages(
      toolchain,
      sdks.map(({ spec }) => spec),
      host,
    );
    for (const { old, file } of sdks) if (old?.manifest === toolchain.manifest) dropOldCopy(old, file);
  };
};

const writeForPython: Writer = async (project, names, work, host) => {
  const toolchain = pythonToolchain(project);
  const placeOf = (name: string) => join(directoryOf(toolchain), "sdks", name);
  for (const name of names) {
    const { version } = asBag(readJson(join(placeOf(name), `pulumi_${name}`, "pulumi-plugin.json")));
    if (namesIn(placeOf(name)).length > 0 && !isSteppeVersion(name, String(version))) {
      throw new Error(`${placeOf(name)} holds something else than Steppe's SDK. Move it away, and run this again.`);
    }
  }
  for (const name of names) {
    rmSync(placeOf(name), { recursive: true, force: true });
    mkdirSync(placeOf(name), { recursive: true });
    cpSync(finishPythonSdk(join(work, name, "python"), name), placeOf(name), { recursive: true });
    writeFileSync(join(placeOf(name), ".gitignore"), "build/\n*.egg-info/\n__pycache__/\n");
  }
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

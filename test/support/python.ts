/** Python programs, run as a user runs them: by the real CLI and its language host. */
import { cp, glob, readFile, rm, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { parseDocument } from "yaml";
import { packageNames } from "../../scripts/build/index.ts";
import { makeIfStale } from "../../scripts/files.ts";
import { cacheDirectory, dist } from "../../scripts/paths.ts";
import type { Project } from "../../scripts/pulumi/project.ts";
import { pythonWith } from "../../scripts/python.ts";
import { run } from "../../scripts/run.ts";
import { programHost } from "../../scripts/sdk/hosts.ts";
import { buildSdks, sdkDirectory } from "../../scripts/sdk/index.ts";
import { pulumiPythonVersion } from "../../scripts/tools/versions.ts";

/** One virtual environment holds Pulumi itself. Each SDK gets a directory of its own, so versions combine freely. */
export const interpreter = () => pythonWith([`pulumi==${pulumiPythonVersion}`, "parver", "packaging"]);

async function install(target: string, ...requirements: string[]) {
  await rm(target, { recursive: true, force: true });
  await run(await interpreter(), ["-m", "pip", "install", "-q", "--no-deps", "--target", target, ...requirements]);
}

/** The directory that holds a published SDK, such as `pulumi-nomad==2.6.1`. */
export function publishedSdk(requirement: string): Promise<string> {
  const target = join(cacheDirectory(), "python", requirement.replace("==", "-"));
  return makeIfStale(target, [], () => install(target, requirement));
}

/** The directory that holds both generated SDKs, as pip installs them. */
export async function generatedSdks(): Promise<string> {
  await buildSdks("python");
  const [target, sdks] = [join(dist, "python"), packageNames.map((name) => sdkDirectory("python", name))];
  const stamps = sdks.map((sdk) => `${sdk}.inputs`);
  return makeIfStale(target, stamps, () => install(target, ...sdks));
}

/** Makes a file, or a project's directory, the project's program. Returns what runs `pulumi` on it. */
export async function adoptPython(project: Project, sdks: string[], path: string): Promise<Project["cli"]> {
  const projectFile = join(project.directory, "Pulumi.yaml");
  const settings = parseDocument(await readFile(projectFile, "utf8"));
  settings.set("runtime", "python");
  settings.setIn(["plugins", "languages"], [{ name: "python", path: await programHost("python") }]);
  await writeFile(projectFile, String(settings));
  if (path.endsWith(".py")) await cp(path, join(project.directory, "__main__.py"));
  else for await (const file of glob("*.py", { cwd: path })) await cp(join(path, file), join(project.directory, file));

  const env = [`PYTHONPATH=${sdks.join(delimiter)}`, `PULUMI_PYTHON_CMD=${await interpreter()}`];
  return (...args) => project.exec("env", ...env, "pulumi", "--non-interactive", ...args);
}

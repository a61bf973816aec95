import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { packageNames } from "../build/index.ts";
import { withoutClusterVariables } from "../environment.ts";
import { run } from "../run.ts";
import { findTool, linkTools } from "../tools/index.ts";

export interface ProjectOptions {
  /** The directory of Steppe's executables, for Pulumi.yaml to name. */
  plugins?: string;
  env?: Record<string, string>;
  /** Directories to put on PATH. */
  path?: string[];
}

/** A scratch Pulumi project, with a Pulumi home and a file backend of its own. */
export interface Project {
  /** This directory holds Pulumi.yaml. */
  directory: string;
  /** This directory holds the project, its state and `bin/pulumi`. */
  scratch: string;
  /** What a process needs, on top of the usual environment, to work in this project. */
  env: Record<string, string>;
  /** Runs any command in the project and returns its stdout. */
  exec(command: string, ...args: string[]): Promise<string>;
  /** Runs `pulumi` in the project and returns its stdout. */
  cli(...args: string[]): Promise<string>;
  /** Removes the whole scratch directory. Deployed resources are left as they are. */
  stop(): Promise<void>;
}

export const projectName = "steppe";

export async function openProject(options: ProjectOptions = {}): Promise<Project> {
  const pulumi = await findTool("pulumi");
  const scratch = await realpath(await mkdtemp(join(tmpdir(), "steppe-pulumi-")));
  const [directory, state, bin] = [join(scratch, "project"), join(scratch, "state"), join(scratch, "bin")];
  await Promise.all([mkdir(directory), mkdir(state), linkTools(bin, [pulumi])]);
  await writeFile(join(directory, "Pulumi.yaml"), projectFile(options.plugins));

  const env = {
    PATH: [bin, ...(options.path ?? []), process.env.PATH].join(delimiter),
    PULUMI_HOME: join(scratch, "home"),
    PULUMI_BACKEND_URL: pathToFileURL(state).href,
    PULUMI_CONFIG_PASSPHRASE: "scratch",
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
    // A provider that is given no address must not fall back on a cluster of the user's.
    NOMAD_ADDR: `unix://${join(scratch, "no-nomad.sock")}`,
    CONSUL_HTTP_ADDR: `unix://${join(scratch, "no-consul.sock")}`,
    ...options.env,
  };
  const exec: Project["exec"] = (command, ...args) =>
    run(command, args, { cwd: directory, env: { ...withoutClusterVariables(process.env), ...env } });
  return {
    directory,
    scratch,
    env,
    exec,
    cli: (...args) => exec("pulumi", "--non-interactive", ...args),
    stop: () => rm(scratch, { recursive: true, force: true, maxRetries: 3 }),
  };
}

function projectFile(plugins?: string): string {
  const entries = packageNames.map((name) => `    - name: ${name}\n      path: ${JSON.stringify(plugins)}\n`);
  return `name: ${projectName}\nruntime: nodejs\n${plugins ? `plugins:\n  providers:\n${entries.join("")}` : ""}`;
}

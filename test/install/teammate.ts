import { rename } from "node:fs/promises";
import { join } from "node:path";
import { withoutClusterVariables } from "../../scripts/environment.ts";
import type { Project } from "../../scripts/pulumi/project.ts";
import { run } from "../../scripts/run.ts";
import { commitAll, git } from "./git.ts";

/**
 * Commits a project, and gives it as a teammate gets it: a clone at another path, with an empty Pulumi home and the same
 * backend. The author's directory is moved away, so nothing can lead back to it.
 */
export async function cloneForTeammate(author: Project): Promise<Project> {
  const directory = join(author.scratch, "a teammate's", "clone");
  await commitAll(author.directory);
  await git(author.scratch, "clone", "-q", author.directory, directory);
  await rename(author.directory, join(author.scratch, "gone"));

  const env = { ...author.env, PULUMI_HOME: join(author.scratch, "empty-home"), PULUMI_STACK: "dev" };
  const exec: Project["exec"] = (command, ...args) =>
    run(command, args, { cwd: directory, env: { ...withoutClusterVariables(process.env), ...env } });
  return { ...author, directory, env, exec, cli: (...args) => exec("pulumi", "--non-interactive", ...args) };
}

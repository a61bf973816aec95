import { run } from "../../scripts/run.ts";

/** Git, without the user's own settings. */
export const git = (cwd: string, ...args: string[]) =>
  run("git", ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", ...args], {
    cwd,
    env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" },
  });

/** Makes a directory a repository, with one commit of all that it does not ignore. */
export async function commitAll(directory: string): Promise<void> {
  for (const args of [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "All"],
  ])
    await git(directory, ...args);
}

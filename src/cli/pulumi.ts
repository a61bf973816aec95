import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";
import { onPath } from "./files.ts";
import type { Host } from "./host.ts";

const TIMEOUT_MILLISECONDS = 60_000;

export const pulumiHome = ({ env }: Host): string => env.PULUMI_HOME || join(env.HOME || homedir(), ".pulumi");

/** Runs a program and gives what it printed. A failure carries the last thing that it said, and all of it as `cause`. */
export function outputOf(
  command: string,
  args: string[],
  { cwd, env }: Host,
  { input = "", timeout = TIMEOUT_MILLISECONDS } = {},
) {
  // Windows starts a .cmd file only through its shell.
  const shell = /\.cmd$/i.test(command);
  const options = { cwd, env, shell, timeout, maxBuffer: Number.POSITIVE_INFINITY };
  return new Promise<string>((resolve, reject) => {
    const { stdin } = execFile(shell ? `"${command}"` : command, args, options, (error, stdout, stderr) => {
      const lastLine = stderr.trim().split("\n").at(-1) ?? "";
      const message = lastLine.replace(/^error: /, "") || error?.message.trim();
      if (error) reject(new Error(message, { cause: stdout + stderr }));
      else resolve(stdout.trim());
    });
    // A program that ends without reading its input says why in its own failure.
    stdin?.on("error", () => {}).end(input);
  });
}

/** Runs a tool of the user's that may take minutes, such as a package manager. */
export async function runTool([tool = "", ...args]: string[], cwd: string, host: Host): Promise<void> {
  const file = onPath(tool, host.env);
  if (!file) throw new Error(`${tool} is not on PATH`);
  const env = { ...host.env, PULUMI_SKIP_UPDATE_CHECK: "true" };
  await outputOf(file, args, { ...host, cwd, env }, { timeout: 0 }).catch((error: Error) => {
    throw new Error(`\`${[tool, ...args].join(" ")}\` failed:\n${String(error.cause || error.message).trim()}`);
  });
}

export async function runPulumi(args: string[], host: Host, input?: string): Promise<string> {
  const pulumi = onPath("pulumi", host.env);
  if (!pulumi) throw new Error("pulumi is not on PATH");
  const env = { ...host.env, PULUMI_SKIP_UPDATE_CHECK: "true" };
  return outputOf(pulumi, [...args, "--non-interactive"], { ...host, env }, { input });
}

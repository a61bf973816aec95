import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";
import { onPath } from "./files.ts";
import type { Host } from "./host.ts";

const TIMEOUT_MILLISECONDS = 60_000;

export const pulumiHome = ({ env }: Host): string => env.PULUMI_HOME || join(env.HOME || homedir(), ".pulumi");

/** Runs a program and gives what it printed. A failure carries the last thing that it said. */
export function outputOf(command: string, args: string[], { cwd, env }: Host, input = ""): Promise<string> {
  // Windows starts a .cmd file only through its shell.
  const shell = command.endsWith(".cmd");
  const options = { cwd, env, shell, timeout: TIMEOUT_MILLISECONDS, maxBuffer: Number.POSITIVE_INFINITY };
  return new Promise((resolve, reject) => {
    const { stdin } = execFile(shell ? `"${command}"` : command, args, options, (error, stdout, stderr) => {
      const lastLine = stderr.trim().split("\n").at(-1) ?? "";
      if (error) reject(new Error(lastLine.replace(/^error: /, "") || error.message.trim()));
      else resolve(stdout.trim());
    });
    // A program that ends without reading its input says why in its own failure.
    stdin?.on("error", () => {}).end(input);
  });
}

export async function runPulumi(args: string[], host: Host, input?: string): Promise<string> {
  const pulumi = onPath("pulumi", host.env);
  if (!pulumi) throw new Error("pulumi is not on PATH");
  const env = { ...host.env, PULUMI_SKIP_UPDATE_CHECK: "true" };
  return outputOf(pulumi, [...args, "--non-interactive"], { ...host, env }, input);
}

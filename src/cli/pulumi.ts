import { once } from "node:events";
import { text } from "node:stream/consumers";
import { spawn } from "cross-spawn";
import { onPath } from "./files.ts";
import type { Host } from "./host.ts";

const TIMEOUT_MILLISECONDS = 60_000;

/** Runs a program and returns its stdout. A failure has the last line of stderr, and all output as `cause`. */
export async function outputOf(
  command: string,
  args: string[],
  { cwd, env }: Host,
  { input = "", timeout = TIMEOUT_MILLISECONDS } = {},
): Promise<string> {
  const child = spawn(command, args, { cwd, env, timeout });
  // A program that ends without reading its input says why in its own failure.
  child.stdin.on("error", () => {}).end(input);
  const [[code, signal], stdout, stderr] = await Promise.all([
    once(child, "close"),
    text(child.stdout),
    text(child.stderr),
  ]);
  if (code === 0) return stdout.trim();
  const lastLine = stderr.trim().split("\n").at(-1) ?? "";
  const ending = signal ? `was ended by ${signal}` : `exited with ${code}`;
  throw new Error(lastLine.replace(/^error: /, "") || `${command} ${ending}`, { cause: stdout + stderr });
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

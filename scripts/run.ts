import { type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";

/** Runs a command and returns its stdout. A failure carries all that the command printed. */
export async function run(command: string, args: string[], options: SpawnOptions = {}): Promise<string> {
  const child = spawn(command, args, { stdio: ["ignore", "pipe", "pipe"], ...options });
  let stdout = "";
  let stderr = "";
  child.stdout?.setEncoding("utf8").on("data", (text) => (stdout += text));
  child.stderr?.setEncoding("utf8").on("data", (text) => (stderr += text));
  const [code, signal] = await once(child, "close");
  if (code === 0) return stdout;
  const ending = signal ? `was ended by ${signal}` : `exited with ${code}`;
  throw new Error(`\`${[command, ...args].join(" ")}\` ${ending}\n${stdout}${stderr}`.trim());
}

/** Progress goes to stderr, which keeps stdout for results. */
export function say(message: string): void {
  process.stderr.write(`${message}\n`);
}

import { fstatSync, writeSync } from "node:fs";
import type { Package } from "../model/package.ts";
import { serve } from "./server.ts";

const SHUTDOWN_MILLISECONDS = 3000;

/** The whole of a plugin's executable. The engine's address is the last argument, and is absent when it will attach. */
export async function main(pkg: Package): Promise<void> {
  const args = process.argv.slice(2);
  if (args.includes("--version") || args.includes("-version")) {
    process.stdout.write(`${pkg.version}\n`);
    return;
  }
  // Pulumi shows what a plugin prints, and a user can do nothing about the old calls of a bundled library.
  process.noDeprecation = true;
  const engineAddress = args.findLast(
    (arg, index) => !arg.startsWith("-") && !/^--?tracing$/.test(args[index - 1] ?? ""),
  );
  const { port, stop } = await serve(pkg, process.env, engineAddress);
  const shutDown = () => {
    setTimeout(() => process.exit(0), SHUTDOWN_MILLISECONDS);
    void stop().finally(() => process.exit(0));
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGBREAK"]) process.once(signal, shutDown);
  if (engineAddress) whenEngineDies(shutDown);
  // Setting up `process.stdout` would take longer than the write itself.
  writeSync(1, `${port}\n`);
}

/** An engine that is killed sends no signal, and its plugins must not go on changing the cluster. */
function whenEngineDies(shutDown: () => void): void {
  // Pulumi's ExecPlugin gives an executable a pipe that it neither writes to nor closes. This works on Windows too.
  const stdin = fstatSync(0);
  if (stdin.isFIFO() || stdin.isSocket()) process.stdin.on("error", shutDown).on("end", shutDown).resume();
  // A plugin that a language host or a wrapper starts may get the null device, but it has a parent to watch.
  const parent = process.ppid;
  setInterval(() => process.ppid !== parent && shutDown(), 1000);
}

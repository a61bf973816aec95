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
  // An engine that is killed sends no signal, and its plugins must not go on changing the cluster.
  const engine = process.ppid;
  if (engineAddress) setInterval(() => process.ppid !== engine && shutDown(), 1000);
  process.stdout.write(`${port}\n`);
}

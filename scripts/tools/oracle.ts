import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { onPath } from "../../src/cli/files.ts";
import { makeIfStale } from "../files.ts";
import { dist, root } from "../paths.ts";
import { run, say } from "../run.ts";

/** The path of a Go program in `tools` that tests compare Steppe with, built. */
export function buildOracle(name: "oracle" | "templates" = "oracle"): Promise<string> {
  const [module, executable] = [join(root, "tools", name), join(dist, "oracle", name)];
  return makeIfStale(executable, [module], async () => {
    if (!onPath("go")) throw new Error(`The tests that use tools/${name} need Go on PATH.`);
    say(`Building tools/${name} with Go (once; under a minute)`);
    await mkdir(dirname(executable), { recursive: true });
    await run("go", ["build", "-buildvcs=false", "-o", executable, "."], { cwd: module });
  });
}

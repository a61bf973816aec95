import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { onPath } from "../../src/cli/files.ts";
import { makeIfStale } from "../files.ts";
import { dist, root } from "../paths.ts";
import { run, say } from "../run.ts";

/** The path of `tools/oracle`, built. */
export function buildOracle(): Promise<string> {
  const [module, executable] = [join(root, "tools", "oracle"), join(dist, "oracle", "oracle")];
  return makeIfStale(executable, [module], async () => {
    if (!onPath("go")) throw new Error("The tests of newer Nomad and Consul releases need Go on PATH.");
    say("Building the API oracle with Go (once; under a minute)");
    await mkdir(dirname(executable), { recursive: true });
    await run("go", ["build", "-buildvcs=false", "-o", executable, "."], { cwd: module });
  });
}

import { join } from "node:path";
import { makeIfStale } from "./files.ts";
import { cacheDirectory } from "./paths.ts";
import { run } from "./run.ts";

/** The interpreter of a cached virtual environment that holds these packages. It is named after the pinned ones. */
export async function pythonWith(requirements: string[]): Promise<string> {
  const release = (await run("python3", ["-c", "import sys; print(sys.implementation.cache_tag)"])).trim();
  const pinned = requirements.filter((each) => each.includes("==")).map((each) => each.replace("==", "-"));
  const venv = join(cacheDirectory(), "python", [release, ...pinned].join("-"));
  const python = join(venv, "bin", "python");
  await makeIfStale(venv, [], async () => {
    await run("python3", ["-m", "venv", "--clear", venv]);
    await run(python, ["-m", "pip", "install", "-q", ...requirements]);
  });
  return python;
}

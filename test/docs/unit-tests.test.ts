import { mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { dist } from "../../scripts/paths.ts";
import { run } from "../../scripts/run.ts";
import { buildSdks, sdkDirectory } from "../../scripts/sdk/index.ts";
import { generatedSdks, interpreter } from "../support/python.ts";
import { blocksOf } from "./pages.ts";

const [PYTHONPATH, python] = await Promise.all([generatedSdks(), interpreter(), buildSdks("nodejs")]);
// Inside the checkout, so that Pulumi's own package is found.
const cwd = await mkdtemp(join(dist, "unit-tests-"));
afterAll(() => rm(cwd, { recursive: true }));
await mkdir(join(cwd, "node_modules", "@pulumi"), { recursive: true });
await symlink(sdkDirectory("nodejs", "nomad"), join(cwd, "node_modules", "@pulumi", "nomad"));

test.for([
  ["ts", "worker.test.mts", process.execPath, ["--test"]],
  ["python", "test_worker.py", python, ["-B", "-m", "unittest"]],
] as const)(
  "the recipe's test in %s passes, and fails for a wrong program",
  async ([language, file, command, args]) => {
    async function runRecipe(code: string) {
      await writeFile(join(cwd, file), code);
      return run(command, [...args], { cwd, env: { ...process.env, PYTHONPATH } });
    }
    const [code] = blocksOf("recipes/unit-tests", language);
    await runRecipe(code);
    await expect(runRecipe(code.replace('("prod")', '("dev")'))).rejects.toThrow(/1(\.0)? [!=]= 3/);
  },
);

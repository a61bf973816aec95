import { npmBin, root } from "./paths.ts";
import { run } from "./run.ts";
import { buildSdks } from "./sdk/index.ts";
import { findTool } from "./tools/index.ts";

const show = (command: string, ...args: string[]) => run(command, args, { cwd: root, stdio: "inherit" });

/** Runs every check, even after one has failed. */
export async function check(): Promise<void> {
  const checks = {
    "linter, formatter and import direction": () => show(npmBin("biome"), "check", "--error-on-warnings"),
    types: () => show(npmBin("tsc")),
    "types of the examples": () => buildSdks("nodejs").then(() => show(npmBin("tsc"), "-p", "examples")),
    workflows: async () => show(await findTool("actionlint")),
  };
  const failures: string[] = [];
  for (const [name, perform] of Object.entries(checks)) {
    await perform().then(
      () => console.log(`ok: ${name}`),
      (error) => failures.push(`failed: ${name}: ${error.message}`),
    );
  }
  if (failures.length > 0) throw new Error(failures.join("\n"));
}

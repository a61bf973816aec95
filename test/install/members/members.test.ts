/** Every resource and function, through the generated SDKs and the real CLI. A new one that fails needs a row in needs.ts. */

import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { dist, npmBin, root } from "../../../scripts/paths.ts";
import { loadProgram } from "../../../scripts/pulumi/example.ts";
import { run } from "../../../scripts/run.ts";
import { buildSdks } from "../../../scripts/sdk/index.ts";
import { ifFull } from "../../support/full.ts";
import { openStack } from "../../support/pulumi.ts";
import { adoptPython, generatedSdks } from "../../support/python.ts";
import { useServers } from "./needs.ts";
import { members, programOf } from "./program.ts";

const [prepare, pythonSdks] = await Promise.all([useServers(), generatedSdks(), buildSdks("nodejs")]);
// Inside the checkout, so that its dependencies are found.
await mkdir(dist, { recursive: true });
const scratch = await mkdtemp(join(dist, "members-"));
afterAll(() => rm(scratch, { recursive: true }));

/** The published SDK promises these, so Steppe's must, but a community server has none of them. */
const ENTERPRISE_OUTPUTS = ["nodePool", "vault", "consul"].map((name) => `nomad.Namespace.${name}Config`);

async function inPython(code: string, name: string) {
  await writeFile(join(scratch, `${name}.py`), code);
  const project = await openStack();
  const pulumi = await adoptPython(project, [pythonSdks], join(scratch, `${name}.py`));
  return {
    project,
    up: () => pulumi("up", "--yes", "--skip-preview", "--continue-on-error"),
    preview: () => pulumi("preview", "--expect-no-changes"),
  };
}

async function inTypeScript(code: string, name: string) {
  await writeFile(join(scratch, `${name}.ts`), code);
  const settings = {
    extends: join(root, "examples", "tsconfig.json"),
    compilerOptions: { module: "preserve" },
    include: [`${name}.ts`],
  };
  await writeFile(join(scratch, "tsconfig.json"), JSON.stringify(settings));
  await run(npmBin("tsc"), ["-p", scratch]);
  const project = await openStack({ program: await loadProgram(join(scratch, `${name}.ts`), name) });
  return {
    project,
    up: () => project.stack.up({ continueOnError: true }),
    preview: () => project.stack.preview({ expectNoChanges: true }),
  };
}

test.for([
  ["python", "required"],
  ["typescript", "example"],
  ...ifFull(["python", "example"], ["typescript", "required"]),
] as const)("in %s, every member works with its %s inputs", { timeout: 600_000 }, async ([language, variant]) => {
  const name = `${language}-${variant}`;
  const code = programOf(language, variant, await prepare(name));
  const { project, up, preview } = await (language === "python" ? inPython : inTypeScript)(code, name);
  onTestFinished(async () => {
    // The next run uses the same servers.
    await project.cli("destroy", "--yes", "--skip-preview").finally(project.stop);
  });

  await up();
  const present = JSON.parse(await project.cli("stack", "output", "--json", "--show-secrets"));
  const missing = members.flatMap(({ key, promised }) =>
    promised.filter((_, index) => !present[key][index]).map((output) => `${key}.${output}`),
  );
  expect(missing).toEqual(ENTERPRISE_OUTPUTS);
  await preview();
});

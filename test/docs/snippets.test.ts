import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { dist, npmBin, root } from "../../scripts/paths.ts";
import { run } from "../../scripts/run.ts";
import { buildSdks } from "../../scripts/sdk/index.ts";
import { consul } from "../../src/consul/index.ts";
import { check } from "../../src/model/check.ts";
import { tokenOf } from "../../src/model/package.ts";
import { nomad } from "../../src/nomad/index.ts";
import { withCamelCaseInside } from "../../src/plugin/snake-case.ts";
import { generatedSdks, interpreter } from "../support/python.ts";
import { asIfIn, codeIn } from "./pages.ts";

// Inside the checkout, so that its dependencies are found.
await mkdir(dist, { recursive: true });
const scratch = await mkdtemp(join(dist, "snippets-"));
afterAll(() => rm(scratch, { recursive: true }));

const IMPORTS = { fs: "node:fs", pulumi: "@pulumi/pulumi", nomad: "@pulumi/nomad", consul: "@pulumi/consul" };

test("the TypeScript in the docs compiles under --strict", async () => {
  await buildSdks("nodejs");
  // Tests are not type-checked. The worked example's scenario is run instead.
  const snippets = codeIn("ts").filter(({ code }) => !code.includes("ScenarioFactory"));
  for (const { name, code } of snippets) {
    const implied = Object.entries(IMPORTS).map(([alias, module]) => `import * as ${alias} from "${module}";`);
    const placed = asIfIn("src/nomad/nodes", code);
    await writeFile(join(scratch, `${name}.ts`), /^import /m.test(code) ? placed : implied.join("") + code);
  }
  const compilerOptions = { target: "es2024", module: "preserve", allowImportingTsExtensions: true };
  const settings = { extends: join(root, "examples", "tsconfig.json"), compilerOptions, include: ["*.ts"] };
  await writeFile(join(scratch, "tsconfig.json"), JSON.stringify(settings));
  const compiled = await run(npmBin("tsc"), ["-p", scratch, "--listFiles"]);
  expect(compiled.split("\n").filter((file) => file.startsWith(scratch))).toHaveLength(snippets.length);
});

test("the Python in the docs runs, and gives valid inputs for every resource and function", async () => {
  const file = join(scratch, "python.json");
  await writeFile(file, JSON.stringify(codeIn("python")));
  const env = { ...process.env, PYTHONPATH: await generatedSdks() };
  const made = JSON.parse(await run(await interpreter(), [join(import.meta.dirname, "snippets.py"), file], { env }));

  for (const pkg of [nomad, consul]) {
    for (const { name, inputs } of [...pkg.resources, ...pkg.functions]) {
      const uses = made.filter(({ token }) => token === tokenOf(pkg, name));
      expect(uses.length, name).toBeGreaterThan(0);
      expect(
        uses.flatMap((use) => check(inputs, withCamelCaseInside(inputs, use.inputs)).problems),
        name,
      ).toEqual([]);
    }
  }
});

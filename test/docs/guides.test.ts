import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { root } from "../../scripts/paths.ts";
import { useConsul, useNomad } from "../support/agents.ts";
import { useStack } from "../support/pulumi.ts";
import { blocksOf, expectShown, linesOf, pages, programOf } from "./pages.ts";

const [nomad, consul] = await Promise.all([useNomad(), useConsul()]);

/** The pages whose TypeScript is deployed here. */
const DEPLOYED =
  "getting-started jobs typed-jobs typed-jobs-details packs keys config-entries configuration ownership".split(" ");
/** The blocks that quote an example, which `test/examples` runs: the page, the example, and the block if not all. */
const QUOTED: [string, string, number?][] = [
  ["recipes/rolling-nodes", "nodes"],
  ["recipes/canary", "canary"],
  ["configuration", "bootstrap", 2],
];
/** The pages that have test files of their own. */
const OTHERS = [
  "adding-a-resource",
  "checks",
  "recipes/workload-identity",
  "recipes/moving-between-stacks",
  "recipes/restart-on-change",
  "recipes/unit-tests",
];

const isQuoted = (page: string, index: number) =>
  QUOTED.some(([quoting, , block = index]) => quoting === page && block === index);
const codeOf = (page: string) => blocksOf(page, "ts").filter((_, index) => !isQuoted(page, index));

const programs = await Promise.all(DEPLOYED.map((page) => programOf(codeOf(page).join("\n"))));
const secret = { value: "hunter2", secret: true };
const { stack, cli, exec, directory } = await useStack({
  program: () => void programs.map((program) => program()),
  consul,
  env: { NOMAD_TOKEN: nomad.token },
  config: {
    db: { value: "db-1" },
    databaseUrl: secret,
    password: secret,
    eastAddress: { value: consul.address },
    eastToken: { value: consul.token, secret: true },
  },
});

test("no page has TypeScript that no test runs", () => {
  const tested = [...DEPLOYED, ...QUOTED.map(([page]) => page), ...OTHERS].map((page) => join("docs", `${page}.md`));
  const withCode = pages.filter(({ file, text }) => text.includes("```ts") && !file.includes("reference"));
  expect(new Set(withCode.map(({ file }) => file))).toEqual(new Set(tested));
});

test.each(QUOTED)("the code of %s is that of the example %s", (page, example) => {
  const source = linesOf(readFileSync(join(root, "examples", "typescript", example, "program.ts"), "utf8"));
  const blocks = blocksOf(page, "ts").filter((_, index) => isQuoted(page, index));
  const quoted = linesOf(blocks.join("")).filter((line) => !line.startsWith("declare "));
  expect(quoted.length).toBeGreaterThan(1);
  expect(source).toEqual(expect.arrayContaining(quoted));
});

test("the guides' programs deploy, and print what the pages show", { timeout: 600_000 }, async () => {
  const configure = blocksOf("configuration", "sh")[0].replace(/--secret \S+/, `$& ${nomad.token}`);
  await exec("sh", "-ec", `NOMAD_ADDR=${nomad.address}\n${configure}`);
  cpSync(join(root, "examples", "packs"), join(directory, "packs"), { recursive: true });
  await stack.up();
  await stack.preview({ refresh: true, expectNoChanges: true });

  await stack.setConfig("db", { value: "db-2" });
  expectShown((await stack.preview()).stdout, blocksOf("jobs", "text")[0]);

  await cli("state", "delete", "--yes", "urn:pulumi:dev::steppe::nomad:index/job:Job::shop");
  // `pulumi import` starts the project's language host, and there is none for Node.js.
  const projectFile = join(directory, "Pulumi.yaml");
  writeFileSync(projectFile, readFileSync(projectFile, "utf8").replace("runtime: nodejs\n", ""));
  await exec("sh", "-ec", `${blocksOf("typed-jobs", "sh")[0].trim()} --yes --protect=false --generate-code=false`);
  await cli("destroy", "--yes", "--skip-preview");
  expect(await nomad.api("GET", "/v1/job/shop")).toMatchObject({ Stop: true });
  expect(await consul.api("GET", "/v1/config/service-router")).toEqual([]);
});

import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { findTool } from "../../scripts/tools/index.ts";
import { packages } from "../../src/cli/packages.ts";
import { codeIn, pages } from "./pages.ts";

test("the workflow for CI passes actionlint", async () => {
  const { code } = codeIn("yaml").find(({ name }) => name.includes("teams"));
  expect(execFileSync(await findTool("actionlint"), ["-"], { input: code, encoding: "utf8" })).toBe("");
});

test.each(["install.md", "install-details.md"])("the files that %s names are this release's", (page) => {
  const { text } = pages.find(({ file }) => file.endsWith(page));
  expect(new Set(text.match(/\d\.100\.\d+/g))).toEqual(new Set(Object.values(packages).map(({ version }) => version)));
  for (const [, named] of text.matchAll(/steppe[-/](\d+\.\d+\.\d+)/g)) expect(named).toBe(manifest.version);
});

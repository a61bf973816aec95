import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { findTool } from "../../scripts/tools/index.ts";
import { packages } from "../../src/cli/packages.ts";
import { codeIn, pages } from "./pages.ts";

test("the workflow for CI passes actionlint", async () => {
  const { code } = codeIn("yaml").find(({ name }) => name.includes("teams"));
  expect(execFileSync(await findTool("actionlint"), ["-"], { input: code, encoding: "utf8" })).toBe("");
});

test("the files that the page on installing names are this release's", () => {
  const { text } = pages.find(({ file }) => file.endsWith("install.md"));
  expect(new Set(text.match(/\d\.100\.\d+/g))).toEqual(new Set(Object.values(packages).map(({ version }) => version)));
});

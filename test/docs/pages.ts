import { globSync, readFileSync } from "node:fs";
import { createRequire, stripTypeScriptTypes } from "node:module";
import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { expect } from "vitest";
import { root } from "../../scripts/paths.ts";
import { buildSdks, sdkDirectory } from "../../scripts/sdk/index.ts";

export const pages = globSync(["README.md", "CHANGELOG.md", "docs/**/*.md", "examples/*.md"], { cwd: root }).map(
  (file) => ({
    file,
    text: readFileSync(join(root, file), "utf8"),
  }),
);

/** Every fenced block in one language, named after its page. */
export const codeIn = (language: string) =>
  pages.flatMap(({ file, text }) =>
    [...text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))].map(([, code], index) => ({
      name: `${file.replaceAll("/", "-")}-${index + 1}`,
      code,
    })),
  );

/** The blocks of one page under `docs`, such as `recipes/canary`. */
export const blocksOf = (page: string, language: string) =>
  codeIn(language).flatMap(({ name, code }) => (name.startsWith(`docs-${page.replace("/", "-")}.md`) ? code : []));

export const linesOf = (text: string) => text.split("\n").flatMap((line) => line.trim() || []);

/** Expects each line that a page shows to be in a real run's output, apart from IDs and alignment. */
export function expectShown(output: string, shown: string) {
  const withoutIds = (text: string) => text.replace(/\b[\da-f]{8}\b/g, "ID").replace(/[ \t]+/g, " ");
  for (const line of linesOf(withoutIds(shown))) expect(withoutIds(output)).toContain(line);
}

/** TypeScript from a page, as a program on the generated SDKs. It reads its files from `jobspecs`. */
export async function programOf(code: string, ending = "") {
  await buildSdks("nodejs");
  const [nomad, consul] = (["nomad", "consul"] as const).map((name) =>
    createRequire(import.meta.url)(sdkDirectory("nodejs", name)),
  );
  const fs = { readFileSync: (file: string) => readFileSync(join(import.meta.dirname, "jobspecs", file), "utf8") };
  const body = stripTypeScriptTypes(code).replace(/^import .*|^export /gm, "");
  return () => new Function("fs", "pulumi", "nomad", "consul", body + ending)(fs, pulumi, nomad, consul);
}

/** Code whose relative imports lead, from anywhere, where they would from this directory of the project. */
export const asIfIn = (directory: string, code: string) =>
  code.replace(/from "(\..*)"/g, (_, path) => `from ${JSON.stringify(join(root, directory, path))}`);

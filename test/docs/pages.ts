import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../scripts/paths.ts";

export const pages = globSync(["README.md", "docs/**/*.md", "examples/*.md"], { cwd: root }).map((file) => ({
  file,
  text: readFileSync(join(root, file), "utf8"),
}));

/** Every fenced block in one language, named after its page. */
export const codeIn = (language: string) =>
  pages.flatMap(({ file, text }) =>
    [...text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))].map(([, code], index) => ({
      name: `${file.replaceAll("/", "-")}-${index + 1}`,
      code,
    })),
  );

/** Code whose relative imports lead, from anywhere, where they would from this directory of the project. */
export const asIfIn = (directory: string, code: string) =>
  code.replace(/from "(\..*)"/g, (_, path) => `from ${JSON.stringify(join(root, directory, path))}`);

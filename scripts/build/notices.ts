import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { root } from "../paths.ts";

/** The licence of every npm package that one of `files` belongs to. */
export async function thirdPartyNotices(files: string[]): Promise<string> {
  const directories = files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  const notices = await Promise.all([...new Set(directories)].sort().map((path) => notice(join(root, path))));
  return ["Steppe's executables contain the software below.", ...notices].join(`\n\n${"-".repeat(80)}\n\n`);
}

const RELINKING =
  "It is bundled unchanged. To use another copy, put that in node_modules of Steppe's source, delete dist, and run `./dev standalone`.";

/** Packages that have others built into them, and name only their own licence. */
const BUILT_IN: Record<string, string> = {
  "@secretlint/secretlint-rule-preset-recommend":
    "It contains parts of these, under the same licence: lodash (Copyright jQuery Foundation and other contributors; based on Underscore.js, copyright Jeremy Ashkenas, DocumentCloud and Investigative Reporters & Editors), escape-string-regexp (Copyright Sindre Sorhus) and @textlint/regexp-string-matcher (Copyright azu).",
};

const permissive = /^(Apache-2\.0|MIT|ISC|0?BSD|Public domain)/;

async function notice(directory: string): Promise<string> {
  const manifest = JSON.parse(await readFile(join(directory, "package.json"), "utf8"));
  const { name, version, author, license = manifest.licenses?.[0]?.type } = manifest;
  const files = (await readdir(directory)).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  const texts = await Promise.all(files.map((file) => readFile(join(directory, file), "utf8")));
  if (texts.length === 0) {
    if (!permissive.test(license)) throw new Error(`${name} would be bundled, but has no licence that allows it.`);
    texts.push(
      `By ${author?.name ?? author ?? "its authors"}. Its package names this licence and holds no text of it.`,
    );
  }
  if (BUILT_IN[name]) texts.push(BUILT_IN[name]);
  // The LGPL is a set of permissions on top of the GPL, and asks for a copy of both.
  if (/^LGPL-3/.test(license)) texts.push(RELINKING, await readFile(join(import.meta.dirname, "GPL-3.0.txt"), "utf8"));
  return [`${name} ${version} (${license ?? "see below"})`, ...texts.map((text) => text.trim())].join("\n\n");
}

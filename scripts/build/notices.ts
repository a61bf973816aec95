import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { root } from "../paths.ts";

/** The licence of every npm package that one of `files` belongs to. */
export async function thirdPartyNotices(files: string[]): Promise<string> {
  const directories = files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  const notices = await Promise.all([...new Set(directories)].sort().map((path) => notice(join(root, path))));
  return ["Steppe's executables contain the software below.", ...notices].join(`\n\n${"-".repeat(80)}\n\n`);
}

async function notice(directory: string): Promise<string> {
  const { name, version, license } = JSON.parse(await readFile(join(directory, "package.json"), "utf8"));
  const files = (await readdir(directory)).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  const texts = await Promise.all(files.map((file) => readFile(join(directory, file), "utf8")));
  if (texts.length === 0) {
    if (!String(license).includes("Apache-2.0")) throw new Error(`${name} is bundled, but has no licence file`);
    texts.push("Licensed under the Apache License, Version 2.0, whose text is in the file LICENSE.");
  }
  return [`${name} ${version} (${license})`, ...texts.map((text) => text.trim())].join("\n\n");
}

/** Writes `docs/reference`, and the end of `docs/support.md`. A test fails while either is stale. */
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { consul } from "../../src/consul/index.ts";
import { nomad } from "../../src/nomad/index.ts";
import { root } from "../paths.ts";
import { say } from "../run.ts";
import { referencePages } from "./reference.ts";
import { withNeeds } from "./support.ts";

for (const pkg of [nomad, consul]) {
  const directory = join(root, "docs", "reference", pkg.name);
  await rm(directory, { recursive: true, force: true });
  await mkdir(directory, { recursive: true });
  const pages = referencePages(pkg);
  for (const [name, text] of pages) await writeFile(join(directory, name), text);
  say(`Wrote ${pages.size} pages to docs/reference/${pkg.name}`);
}

const support = join(root, "docs", "support.md");
await writeFile(support, withNeeds(await readFile(support, "utf8"), [nomad, consul]));

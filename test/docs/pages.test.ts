import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { referencePages } from "../../scripts/docs/reference.ts";
import { withNeeds } from "../../scripts/docs/support.ts";
import { root } from "../../scripts/paths.ts";
import { consul } from "../../src/consul/index.ts";
import { nomad } from "../../src/nomad/index.ts";
import { pages } from "./pages.ts";

test.each([nomad, consul])("the $name reference is what ./dev docs writes", (pkg) => {
  const committed = pages.filter(({ file }) => dirname(file) === join("docs", "reference", pkg.name));
  expect(new Map(committed.map(({ file, text }) => [basename(file), text]))).toEqual(referencePages(pkg));
});

test("the releases that the support page lists are what ./dev docs writes", () => {
  const { text } = pages.find(({ file }) => file === join("docs", "support.md"));
  expect(text).toBe(withNeeds(text, [nomad, consul]));
});

test("the support table names every resource", () => {
  const { text } = pages.find(({ file }) => file === join("docs", "support.md"));
  const [nomadPart, consulPart] = text.split(/^## Consul$/m);
  const missing = (pkg, part) => pkg.resources.map(({ name }) => name).filter((name) => !part.includes(`\`${name}\``));
  expect([...missing(nomad, nomadPart), ...missing(consul, consulPart)]).toEqual([]);
});

test("every link leads to a file and a heading that exist", () => {
  const anchorsOf = (text: string) =>
    [...text.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = pages.flatMap(({ file, text }) =>
    [...text.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(file), path) : file;
      const hasAnchor = () => anchorsOf(pages.find((page) => page.file === target)?.text ?? "").includes(anchor);
      return existsSync(join(root, target)) && (!anchor || hasAnchor()) ? [] : [`${file}: ${link}`];
    }),
  );
  expect(broken).toEqual([]);
});

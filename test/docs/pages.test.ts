import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { referencePages } from "../../scripts/docs/reference.ts";
import { withNeeds } from "../../scripts/docs/support.ts";
import { root } from "../../scripts/paths.ts";
import { run } from "../../scripts/run.ts";
import { consul } from "../../src/consul/index.ts";
import { additionsOf } from "../../src/model/package.ts";
import { nomad } from "../../src/nomad/index.ts";
import { steppe } from "../cli/command.ts";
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

test.each([nomad, consul])("the page on switching names what $name adds", (pkg) => {
  const textOf = (name: string) => pages.find(({ file }) => file === join("docs", name)).text;
  const [, additions] = textOf("switching-details.md").split(/^## (?:Additions|Differences in both)/m);
  const { members, inputs } = additionsOf(pkg);
  // A write-only input brings its version, and the page sums up the settings of upstreams.
  const added = Object.values(inputs).flatMap((paths) => paths.filter((path) => !/WoVersion$|^upstream/.test(path)));
  const isNamed = (name: string) =>
    (name.startsWith("ConfigEntry") ? textOf("config-entries.md") : additions).match(`[\`.]${name}\``);
  expect([...members, ...added.map((path) => path.split(".").at(-1))].filter((name) => !isNamed(name))).toEqual([]);
});

test("every steppe and ./dev command that the manual gives exists, with its options", async () => {
  const manual = pages.map(({ text }) => text).join("\n");
  const commands = [...manual.matchAll(/(?:^|`|npx |bin\/|\$ )(steppe|\.\/dev) ([a-z]+)\b(?!-)([^`#\n]*)/gm)];
  const dev = (...args: string[]) => run(process.execPath, [join(root, "scripts", "dev.ts"), ...args]);
  const helpOf = async (program: string, ...args: string[]) =>
    program === "steppe" ? (await steppe(["help", ...args], { cwd: root })).out : dev("help", ...args);
  const uses = Map.groupBy(commands, ([, program, command]) => `${program} ${command}`);
  expect(uses.size).toBeGreaterThan(10);
  const overviews = { steppe: await helpOf("steppe"), "./dev": await helpOf("./dev") };
  for (const [name, found] of uses) {
    const [program, command] = name.split(" ");
    expect(overviews[program], name).toContain(`\n  ${command} `);
    // These two pass their options on.
    const options = /test|bench/.test(command) ? [] : found.flatMap(([, , , rest]) => rest.match(/--[a-z-]+/g) ?? []);
    const help = options.length > 0 ? await helpOf(program, command) : "";
    for (const option of options) expect(help, name).toContain(option);
  }
});

test("the README lists every page", () => {
  const { text } = pages.find(({ file }) => file === "README.md");
  const [, manual] = text.split("## Manual");
  const files = pages.map(({ file }) => file).filter((file) => !/^README|reference/.test(file));
  expect(files.filter((file) => !manual.includes(`(${file})`))).toEqual([]);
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

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { steppe, useDirectories } from "./command.ts";

const directoryWith = useDirectories();
const HEAD = "name: shop\nruntime: nodejs\n";

const LAYOUTS = {
  "no plugins": `# The shop\n${HEAD}\nconfig:   # odd spacing\n    a:  'b'\n    # c: d\n`,
  "a document with markers": `---\n${HEAD}...\n`,
  "a marker of a next document": `${HEAD}---\n`,
  "markers on both sides, and a second document": `---\n${HEAD}# end\n---\nplugins: ignored\n`,
  "an indented document": "  name: shop\n  runtime: nodejs\n",
  "a block of text at the end": `${HEAD}description: |\n  two\n  lines\n`,
  "a block of text that keeps its blank lines": `${HEAD}description: |+\n  text\n\n\n`,
  "other kinds of plugin": `${HEAD}plugins: # ours\n  # a policy\n  analyzers:\n    - name: a\n      path: a\n`,
  "other providers": `${HEAD}plugins:\n    providers:\n        # mine\n        - name: a\n          path: a\nmain: x\n`,
  "dashes under their key": `${HEAD}plugins:\n  providers:\n  - name: a\n    path: a\n`,
  "the bridged provider's entries": `${HEAD}plugins:\n  providers:\n    - { name: nomad, path: old, version: 2.6.1 }\n    - name: consul\n      path: old\n`,
  "an empty plugins key": `name: shop\nplugins:\nruntime: nodejs\n`,
  "providers that are commented out": `${HEAD}plugins:\n  providers:\n  # - name: a\n`,
  "an empty flow map": `${HEAD}plugins: {}\n`,
  "an empty flow list": `${HEAD}plugins:\n  providers: [] # none\n`,
  "an empty list in a flow map": `${HEAD}plugins: { providers: [ ] }\n`,
  "a flow list over several lines": `${HEAD}plugins:\n  providers: [\n    {name: a, path: a}, # mine\n  ]\n`,
  "a flow document": "{name: shop, runtime: nodejs}\n",
  "quoted keys and anchors": `${HEAD}"plugins": &p\n  'providers': &q\n    - &r\n      name: a\n      path: a\n`,
  JSON: '{\n  "name": "shop",\n  "runtime": "nodejs"\n}\n',
};

const SAVINGS: Record<string, (text: string) => Buffer> = {
  "as it is": (text) => Buffer.from(text),
  "with CRLF and a BOM": (text) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`),
  "with no final line end": (text) => Buffer.from(text.trimEnd()),
  "as UTF-16": (text) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "utf16le"),
};

const cases = Object.entries(LAYOUTS).flatMap(([layout, text]) =>
  Object.entries(SAVINGS).map(([saving, save]) => ({ layout, saving, bytes: save(text) })),
);

const firstDocument = (text: string) => parseAllDocuments(text)[0].toJS();
const decode = (bytes: Buffer) => new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes);

test.each(cases)(
  "use only adds to $layout, saved $saving, and --undo restores each byte",
  async ({ layout, bytes }) => {
    const name = layout === "JSON" ? "Pulumi.json" : "Pulumi.yaml";
    const cwd = directoryWith({
      [name]: bytes,
      "old/plugin": "",
      "package.json": '{ "dependencies": { "pulumi-steppe": "0" } }',
    });
    const run = async (...args: string[]) => {
      expect(await steppe(["use", ...args], { cwd })).toMatchObject({
        code: 0,
        err: expect.not.stringContaining("entry"),
      });
      return readFileSync(join(cwd, name));
    };

    const used = await run();
    const [before, after] = [bytes, used].map(decode);
    const { plugins, ...rest } = firstDocument(before);
    const ours = ["nomad", "consul"].map((name) => ({ name, path: "./.steppe" }));
    expect((layout === "JSON" ? JSON.parse : firstDocument)(after)).toEqual({
      ...rest,
      plugins: { ...plugins, providers: [...ours, ...(plugins?.providers ?? [])] },
    });
    if (before.includes("\r\n")) expect(after).not.toMatch(/(?<!\r)\n/);
    expect(await run()).toEqual(used);
    expect(decode(await run("--undo"))).toBe(before);
    expect(await run("--undo")).toEqual(bytes);
  },
);

test.each([
  [
    "an alias",
    `${HEAD}x: &x { providers: [] }\nplugins: *x\n`,
    /cannot be edited safely. By hand, put \{ name: consul/,
  ],
  ["a merge key", `${HEAD}<<: { plugins: { analyzers: [] } }\n`, /cannot be edited safely/],
  ["a string", `${HEAD}plugins: none\n`, /cannot be edited safely/],
  ["broken YAML", `${HEAD}plugins: [\n`, /is not valid YAML: .* at line 4/],
  ["a list", "- a\n", /must hold keys and values/],
  ["nothing", "", /has no name/],
  ["Latin-1", Buffer.from(`${HEAD}# caf\xe9\n`, "latin1"), /is not UTF-8 text/],
])("use leaves a file with %s alone, and says why", async (_, content, message) => {
  const cwd = directoryWith({ "Pulumi.yaml": content });
  expect(await steppe(["use"], { cwd })).toEqual({ code: 1, out: "", err: expect.stringMatching(message) });
  expect(readFileSync(join(cwd, "Pulumi.yaml"))).toEqual(Buffer.from(content));
});

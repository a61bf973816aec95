/** The programs are run by real JavaScript and Python, with an SDK that only records its arguments. */
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { run } from "../../../scripts/run.ts";
import { withNames } from "../../../src/cli/import/names.ts";
import { compose } from "../../../src/cli/import/program/compose.ts";
import { inPython, inTypeScript, type Language } from "../../../src/cli/import/program/languages.ts";
import { writeProgram } from "../../../src/cli/import/program/place.ts";
import { packageNames, packages } from "../../../src/cli/packages.ts";
import * as f from "../../../src/model/fields.ts";
import { canonicalJson } from "../../../src/model/json.ts";
import { python } from "../../../src/model/syntax.ts";
import { generatedSdks } from "../../support/python.ts";
import { useDirectories } from "../command.ts";
import { runTypeScript } from "./load.ts";

const directoryWith = useDirectories();

const piece = fc.oneof(
  fc.constantFrom(..."$`\\'\"{}%# \t\n\r\0\f\x1a\x85\u2028\uFEFF\u202e\u{e0041}😀", "\ud800", "\udfff"),
  fc.constantFrom("${", "'''", '"""', "\r\n", "\\n", "\\u0041", "\\N{DASH}", "*/", "$&", "__proto__", "coding: ascii"),
  fc.string({ unit: "binary", maxLength: 3 }),
);
const text = fc.array(piece).map((pieces) => pieces.join(""));
const map = <T>(item: fc.Arbitrary<T>) => fc.array(fc.tuple(text, item), { maxLength: 3 }).map(Object.fromEntries);
const free = fc.oneof(text, fc.constantFrom(null, true, false, 1e21, -0.5), fc.array(text), map(text));
const samples = await fc.sample(
  fc.tuple(text, fc.record({ line: text, file: text, labels: map(text), free: map(free) })),
  {
    seed: 4646,
    numRuns: 1000,
  },
);

const inputs = { line: f.string(), file: f.string().fileEnding(".txt"), labels: f.stringMap(""), free: f.any() };
const found = samples.map(([name, given]) => ({
  resource: { name: "Thing", inputs },
  name,
  inputs: given,
  outputs: {},
}));
const objects = withNames({ name: "nomad" }, found);
const expected = objects.map(({ logicalName, inputs }) => canonicalJson([logicalName, inputs]));

function write(language: Language, files = {}): string {
  const destination = { importFile: join(directoryWith(files), "all.json"), language, stack: undefined, inStack: [] };
  return writeProgram(compose("nomad", objects, language, new Map()), destination)[0];
}

test("any name and any text survive in TypeScript", () => {
  const made: string[] = [];
  class Thing {
    constructor(name: string, args: object) {
      made.push(canonicalJson([name, args]));
    }
  }
  runTypeScript(write(inTypeScript(false)), { "@pulumi/nomad": { Thing } });
  expect(made).toEqual(expected);
});

test("any name and any text survive in Python", async () => {
  const file = write(inPython, {
    "pulumi.py": "ResourceOptions = dict",
    "pulumi_nomad.py": "import json\ndef Thing(name, opts, **args): print(json.dumps([name, args]))",
  });
  const lines = (await run("python3", ["-B", "-W", "error", file])).trim().split("\n");
  expect(lines.map((line) => canonicalJson(JSON.parse(line)))).toEqual(expected);
});

test.each([inTypeScript(false), inPython])(
  "the source holds nothing that an editor or Git would change: %#",
  (language) => {
    expect(readFileSync(write(language), "utf8")).not.toMatch(/[ \t]\n|(?![\n\t])[\p{Cc}\p{Cf}\u2028\u2029]/u);
  },
);

test.each(packageNames)("every input of %s is spelt as Python's SDK spells it", async (name) => {
  const keys = new Set<string>();
  const collect = (field) => {
    const { shape } = field.traits;
    if (shape.item) collect(shape.item);
    for (const [key, inner] of Object.entries(shape.fields ?? {})) {
      keys.add(key);
      collect(inner);
    }
  };
  for (const { inputs } of packages[name].resources) collect(f.object("", inputs));

  const folder = join(await generatedSdks(), `pulumi_${name}`);
  const source = globSync("*.py", { cwd: folder }).map((file) => readFileSync(join(folder, file), "utf8"));
  const getters = source.join("").matchAll(/@pulumi\.getter(?:\(name="(\w+)"\))?\n(?:.*@.*\n)*\s+def (\w+)/g);
  const spellings = new Map(Array.from(getters, ([, key, spelling]) => [key ?? spelling, spelling]));
  const published = [...keys].filter((key) => spellings.has(key));
  expect(published.length).toBeGreaterThan(200);
  expect(published.map(python.name)).toEqual(published.map((key) => spellings.get(key)));
});

import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdir, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findTool } from "../../../scripts/tools/index.ts";
import { JobspecError } from "../../../src/hcl/jobspec/diagnostics.ts";
import { evaluate, isRandom } from "../../../src/hcl/jobspec/evaluate.ts";
import type { Vars } from "../../../src/hcl/jobspec/variables.ts";
import { nestingProblem } from "../../../src/hcl/nesting.ts";
import { filesystemIn } from "../../../src/nomad/jobs/read/files.ts";
import { useNomad } from "../../support/agents.ts";
import { holds } from "../../support/property.ts";
import { directoryWith, type Parsed, parserOf, yielding } from "./hcl.ts";

const nomad = await useNomad({ client: false });
const parse = parserOf(nomad);
const directory = directoryWith(nomad, {
  "a.txt": 'A ${x} $${y} %{z} "q" \\ \r\n\ufeff😀\b',
  "name.txt": "a.txt",
  "bytes.bin": Buffer.from([0xff, 0, 1]),
  "conf/one.conf": "1",
  "conf/.two.conf": "2",
  "conf/deep/three.conf": "3",
  "conf/+(x).yml": "4",
});

const ours = async (text: string, vars: Vars = {}, allowFs = true) =>
  (await evaluate({ text, vars, filesystem: allowFs ? filesystemIn(directory) : undefined }, parse)).job;

async function theirs(text: string, vars: Vars = {}): Promise<Parsed> {
  const file = join(directory, `${randomUUID()}.hcl`);
  await writeFile(file, text);
  const flags = Object.entries(vars).map(([name, value]) => `-var=${name}=${value}`);
  const env = { NOMAD_ADDR: nomad.address, HOME: process.env.HOME };
  const args = ["job", "run", "-output", ...flags, file];
  return JSON.parse((await promisify(execFile)(await findTool("nomad"), args, { cwd: directory, env })).stdout).Job;
}

/** Nomad looks each result up by its own value of the argument, so a function that differs from Nomad's fails. */
const FUNCTION_CALLS = [
  ...["base64decode", "base64encode", "md5", "sha1", "sha256", "sha512", "strrev"].map((name) => `${name}("w6k=")`),
  ...['urlencode("a b*~/é")', 'regex_replace("aab", "a+", "c")', "can(var.dir.no)", 'replace("a.b", ".", "/")'],
  ...['csvdecode("a,b\\r\\n1,\\"x,\\"\\"\\"\\n,\\n")', 'yamldecode("a: [1, b]\\nc: {d: true}")'],
];

describe("gives the job that the Nomad CLI gives", () => {
  test("for variables of every kind", async () => {
    const declarations = {
      text: ["type = string", 'l1\nl2 ${x} %{y} "\\\n'],
      port: ["type = number", "8125"],
      flag: ["type = bool", "true"],
      zones: ["type = list(string)", '["dc1",\n "dc9"] # two'],
      large: ["type = list(number)", "[1e3, 2E-1, 2-1e3]"],
      sizes: ["type = map(number)", "{ a = 1, b = 2 }"],
      shape: ["type = object({ a = list(number) })", "{ a = [1] }"],
      bare: ["", '["not", "a list"]'],
      word: ['default = "x"', "[y]"],
      count: ["default = 1", "007"],
      on: ["default = false", "true"],
      list: ['default = ["x"]', '["y"]'],
      "with-dash": ['default = ""', ""],
    };
    const blocks = Object.entries(declarations).map(([name, [body]]) => `variable "${name}" {\n${body}\n}`);
    const text = yielding("var", `${blocks.join("\n")}\nvariables {\n a = "x"\n b = [1]\n}`);
    const vars = { ...Object.fromEntries(Object.entries(declarations).map(([name, [, value]]) => [name, value])) };
    const all = { ...vars, a: "[1]", b: "[2]" } as Vars;
    expect((await ours(text, all)).Meta).toEqual((await theirs(text, all)).Meta);
  });

  test("for filesystem calls in every position", async () => {
    const preamble = `variable "dir" {}
      locals {
        late = file(local.name)
        name = trimspace(file("name.txt"))
      }`;
    const expressions = [
      'file("a.txt"), file(file("name.txt")), local.late, file("${var.dir}/one.conf"), filebase64("bytes.bin")',
      'fileexists("no") ? file("no") : "none", try(file("no"), "none"), can(file("bytes.bin")), try(file(var.no), 1)',
      '[for f in fileset(var.dir, "**/*.conf") : file("${var.dir}/${f}")]',
      '{ for f in ["no", "name.txt"] : f => fileexists(f) ? file(file(f)) : "none" }',
      '[for d in ["conf", "conf/deep"] : [for f in fileset(d, "*.conf") : basename(f)]]',
      '[for p in ["*", "{one,deep/three}.conf", "[n-p]n?.*", "[^o]*", "+(x).*", "no/*"] : fileset("conf", p)]',
      '[for p in ["", "/", "a", "a/b/", "/a", "a//b/../c", "."] : [dirname(p), basename(p), abspath(p)]]',
      '[for f in ["no", "name.txt"] : try(file(f), "none")], fileset(["conf", "*.conf"]...), basename("${NOMAD_TASK_DIR}/x")',
      '[for k, v in fileset("conf", "o*") : file("conf/${k}")], [for k, v in { "a.txt" = 1 } : file(k) if v > 0]',
      '[for f in ["x"] : [for f in ["a.txt"] : file(f)]], [for p in ["../*.txt", "/o*", "./o*", "!o*", "**", "[!o]*"] : fileset("conf", p)]',
      'file(try(var.dir.no, "a.txt")), basename(1e3), [for f in convert(["b", 1], set(string)) : basename(f)]',
      `[for x in [${FUNCTION_CALLS.join()}] : basename(base64encode(jsonencode(x)) )]`,
      'pathexpand("~/x"), pathexpand("x"), "file(\\"no\\")" /* file("no") */',
      '<<-E\n  ${file("name.txt")} %{ for n in ["name.txt"] }${file(n)}%{ endfor } ${NOMAD_JOB_ID}\n  E\n',
    ];
    const text = `\ufeff${yielding(`[${expressions.join(",\n")}]`, preamble)}`.replaceAll("\n", "\r\n");
    const [mine, cli] = await Promise.all([ours(text, { dir: "conf" }), theirs(text, { dir: "conf" })]);
    expect(JSON.parse(mine.Meta.out ?? "")).toEqual(JSON.parse(cli.Meta.out ?? ""));
  });

  test("for files read by a dynamic block", async () => {
    const templates = (iterator: string, setting = "") => `dynamic "template" {
      for_each = fileset("conf", "*.conf")
      ${setting}
      content {
        data = file("conf/\${${iterator}.value}")
        destination = ${iterator}.value
      }
    }`;
    const text = `job "j" {\ngroup "g" {\ntask "t" {\n${templates("template")}\n${templates("it", "iterator = it")}\n}\n}\n}`;
    expect((await ours(text)).TaskGroups).toEqual((await theirs(text)).TaskGroups);
  });

  test("for HCL's JSON syntax", async () => {
    const variable = { zones: { type: "list(string)" }, word: { default: "" } };
    const text = JSON.stringify({ variable, job: { j: { datacenters: "${concat(var.zones, [var.word])}" } } });
    expect((await ours(text, { zones: '["a"]', word: "[b]" })).Datacenters).toEqual(["a", "[b]"]);
  });
});

test.each<[string, string, Vars, RegExp, boolean?]>([
  ["an undeclared variable", yielding("1", 'variable "a" { default = 1 }'), { b: "" }, /sets "b".*declares a/],
  ["a value that sets another", yielding("1", "variables {\n a = []\n b = 1\n}"), { a: "[])\nb = (2" }, /vars.a must/],
  ["a value of the wrong type", yielding("1", 'variable "a" { type = list(number) }'), { a: '["x"]' }, /vars.a: /],
  ["a variable with no value", yielding("1", 'variable "a" {}'), {}, /Unset variable "a"; give it a value/],
  ["a syntax error before the variables", 'job "j" {{\n}\nvariable "a" {}', { a: "" }, /line 1, column 10/],
  ["a missing file", yielding('file("no")'), {}, /line 4, column 22: file\(\): there is no file/],
  ["a missing file in a loop", yielding('[for f in ["no"] : file(f)]'), {}, /column 41: file\(\): there is no/],
  ["a file that is not text", yielding('file("bytes.bin")'), {}, /not UTF-8 text; read it with filebase64/],
  ["a directory", yielding('file("conf")'), {}, /not a regular file/],
  ["too many arguments", yielding('file("a", "b")'), {}, /takes one string/],
  ["a mistake after a file", yielding('[file(\n"a.txt"), "😀", nope()]'), {}, /line 5, column 16: Call to unknown/],
  ["a bad argument", yielding("file(nope())"), {}, /line 4, column 27: Call to unknown/],
  ["a missing file in an argument", yielding('file(file("no"))'), {}, /column 27: file\(\): there is no file/],
  ["a function that Steppe lacks", yielding('try(file(uuidv4()), "")'), {}, /file\(\) cannot be evaluated: .* uuidv4/],
  ["a local that needs itself", yielding("local.a", "locals {\n a = file(local.a)\n}"), {}, /line 2/],
  ["a file without allowFs", yielding('file("a.txt")'), {}, /line 4, column 22.*Set hcl2.allowFs/, false],
  ["a hidden file call without allowFs", yielding('try(file("a.txt"), "")'), {}, /file\(\) needs hcl2.allowFs/, false],
])("refuses %s", async (_, text, vars, message, allowFs = true) => {
  await expect(ours(text, vars, allowFs)).rejects.toThrow(message);
});

const piece = fc.constantFrom(
  "${",
  "%{",
  "$${",
  "$",
  "}",
  '"',
  "\\",
  "\n",
  "\r\n",
  "\ufeff",
  "<<E\n",
  "file(",
  "#",
  "(",
);
const anyText = fc.array(fc.oneof(piece, fc.string({ unit: "binary", maxLength: 3 }))).map((parts) => parts.join(""));

test("any text survives as a variable and as a file", () =>
  holds(
    fc.asyncProperty(anyText, async (value) => {
      await writeFile(join(directory, "any.txt"), value);
      const expression = '[var.v, file("any.txt"), [for f in ["any.txt"] : file(f)][0]]';
      const { Meta } = await ours(yielding(`[for s in ${expression} : base64encode(s)]`, 'variable "v" {}'), {
        v: value,
      });
      const [fromVariable, ...fromFile] = JSON.parse(Meta.out ?? "").map(
        (one: string) => `${Buffer.from(one, "base64")}`,
      );
      expect([fromVariable.normalize(), ...fromFile]).toEqual([value.normalize(), fromVariable, fromVariable]);
    }),
    100,
  ));

test("a damaged jobspec is refused, or parsed as Nomad parses it with the file's text written in", () => {
  const whole = yielding('[upper("${local.a}"), @, [for x in [1] : x]]', "locals {\n a = <<E\n${@}\nE\n}");
  return holds(
    fc.asyncProperty(fc.nat(whole.length), fc.nat(3), piece, async (at, cut, inserted) => {
      const damaged = whole.slice(0, at) + inserted + whole.slice(at + cut);
      const written = await parse(damaged.replaceAll("@", 'trimspace("a.txt")'), "");
      const result = await ours(damaged.replaceAll("@", 'file("name.txt")')).catch((error) => error);
      if (!("job" in written)) expect(result).toBeInstanceOf(JobspecError);
      else if (!/trimspace/i.test(JSON.stringify(written))) expect(result).toEqual(written.job);
    }),
  );
});

test("only real calls make a jobspec random", async () => {
  expect(await isRandom(yielding('"${uuidv4()}"'))).toBe(true);
  expect(await isRandom(yielding('"uuidv4()" # bcrypt()\n'))).toBe(false);
});

test("nesting counts brackets in code only", () => {
  const deep = "[".repeat(101);
  expect(nestingProblem(`a = "${deep}"\n# ${deep}\n/* ${deep} */ b = <<E\n$\${${deep}\n  E\n`)).toBeUndefined();
  expect(nestingProblem(`a = ${"[".repeat(100)}`)).toBeUndefined();
  expect(nestingProblem(`a = <<E\nE\nb = ${deep}`)).toMatch(/100 levels.*line 3/);
  expect(nestingProblem(`a = ${'"]${'.repeat(101)}`)).toMatch(/100 levels/);
});

test("fileset follows links to folders, but not in a circle", async () => {
  const root = join(nomad.directory, "linked");
  await mkdir(join(root, "inner"), { recursive: true });
  for (const file of ["a.tpl", "inner/b.tpl"]) await writeFile(join(root, file), "");
  const links = { one: ".", two: ".", "inner/up": "..", alias: "inner" };
  for (const [link, target] of Object.entries(links)) await symlink(target, join(root, link));
  expect(filesystemIn(root).fileset(".", "**/*.tpl")).toEqual(["a.tpl", "alias/b.tpl", "inner/b.tpl"]);
});

test("a call after a dollar sign and an escaped interpolation is text, as in the Nomad CLI", async () => {
  const text = yielding('["$$${a b} $$${file(1)}", file("name.txt")]');
  expect((await ours(text)).Meta).toEqual((await theirs(text)).Meta);
});

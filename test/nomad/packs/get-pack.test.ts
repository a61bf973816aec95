import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import type { Bag } from "../../../src/model/value.ts";
import { stopAfterAll, useNomad } from "../../support/agents.ts";
import { inClear, Provider, secret, settingsFor } from "../../support/driver.ts";
import { type Files, metadata, pack, under, variable, write } from "./packs.ts";

vi.stubEnv("PACK_GREETING", "from the environment");
const nomad = await useNomad({ client: false });
const env = { PACK_GREETING: "from the environment" };
const provider = await stopAfterAll(Provider.start("nomad", settingsFor("nomad", nomad), { env }));

const JOB = "templates/job.nomad.tpl";
const getPack = (files: Files, args: Bag = {}) => provider.invoke("getPack", { source: write(pack(files)), ...args });
const warnings = () => provider.logs.map(({ message }) => message).join("\n");

async function render(template: string, variables = "", args: Bag = {}, files: Files = {}): Promise<string> {
  const { jobspecs } = await getPack({ [JOB]: template, "variables.hcl": variables, ...files }, args);
  return jobspecs[`demo/${JOB}`];
}

test("it gives the jobs that are not empty, the outputs, and the pack's name and version", async () => {
  const result = await getPack({
    "variables.hcl": variable("count", "default = 1"),
    "templates/_helpers.tpl": '[[ define "name" ]][[ meta "pack.name" . ]][[ end ]]',
    "templates/a.nomad.tpl": 'job   "[[ template "name" . ]]" {[[ .nothing ]]}\n',
    "templates/more/b.nomad.tpl": '[[ var "count" . ]] é',
    "templates/empty.nomad.tpl": "[[ if false ]]job[[ end ]] \n",
    "templates/notes.txt.tpl": "[[ not rendered",
    "templates/._a.nomad.tpl": Buffer.from([0, 5, 0xff]),
    "outputs.tpl": 'Run [[ template "name" . ]].',
  });
  expect(result).toMatchObject({ name: "demo", version: "1.2.0", outputs: "Run demo.", commit: "" });
  expect(result.jobspecs).toEqual({
    "demo/templates/a.nomad.tpl": 'job   "demo" {}\n',
    "demo/templates/more/b.nomad.tpl": "1 é",
  });
});

test("a broken outputs template is a warning", async () => {
  expect(await getPack({ [JOB]: "a", "outputs.tpl": "[[ .my.name ]]" })).toMatchObject({ outputs: "" });
  expect(warnings()).toContain("outputs are left empty. demo/outputs.tpl, line 1, column 4");
});

test("files may have a BOM and CRLF", async () => {
  const saved = (text: string) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
  const varFiles = [join(write({ "a.hcl": saved("b = 2 # two\n") }), "a.hcl")];
  const variables = saved(variable("a", 'default = "x"') + variable("b"));
  const template = saved('[[ var "a" . -]]\n[[ var "b" . ]]');
  expect(await render(template, variables, { varFiles }, { "metadata.hcl": saved(metadata("demo")) })).toBe("x2");
});

describe("variables", () => {
  const typed =
    variable("count", "type = number", "default = 1") +
    variable("tags", "type = set(string)", 'default = ["z"]') +
    variable("resources", "type = object({ cpu = number, memory = optional(number, 64) })", "default = { cpu = 1 }");
  const ALL = "[[ toJson (vars .) ]]";

  test("vars are converted to their types, and zero values count", async () => {
    const vars = { count: 0, tags: ["b", 1, "b"], resources: { cpu: "200" } };
    expect(await render(ALL, typed, { vars })).toBe('{"count":0,"resources":{"cpu":200,"memory":64},"tags":["1","b"]}');
  });

  test("later files win, and vars win over files, whose values stay as they are written", async () => {
    const folder = write({ "a.hcl": 'count = 2\ntags = ["b", "a"]\nresources = {}', "b.json": '{ "count": "3" }' });
    const varFiles = ["a.hcl", "b.json"].map((name) => join(folder, name));
    expect(await render(ALL, typed, { varFiles })).toBe('{"count":"3","resources":{"memory":64},"tags":["b","a"]}');
    expect(await render('[[ var "count" . ]]', typed, { varFiles, vars: { count: 4 } })).toBe("4");
  });

  test("a file is JSON or HCL by its text, and is refused past its limit or in the place of its path", async () => {
    const folder = write({
      "a.hcl": '# prod\n{ "count": 2 }',
      "b.json": "count = 1e3",
      "big.hcl": `tags = [${"1,".repeat(7e6)}]`,
    });
    const countFrom = (file: string) => render('[[ var "count" . ]]', typed, { varFiles: [file] });
    await expect(countFrom(join(folder, "big.hcl"))).rejects.toThrow(/big\.hcl is larger than the limit of 2 MiB/);
    expect([await countFrom(join(folder, "a.hcl")), await countFrom(join(folder, "b.json"))]).toEqual(["2", "1000"]);
    for (const text of ['count = "hunter2"', "count=2", '{ "count": 2 }', "# prod\ncount = 2\n"]) {
      await expect(countFrom(text)).rejects.toThrow(/^varFiles\[0\] looks like the text .* takes the file's path$/);
    }
  });

  test("a file's optional attributes, null and the pack's own name are taken as docs/packs-details.md lists", async () => {
    const disks = variable("disks", "type = list(object({ size = optional(number, 8), zone = optional(string) }))");
    const varFiles = [join(write({ "a.hcl": "disks = [{}]\ndemo.name = null" }), "a.hcl")];
    expect(await render(ALL, disks + variable("name", 'default = "a"'), { varFiles })).toBe(
      '{"disks":[{"size":8,"zone":null}],"name":null}',
    );
  });

  test("every unknown or mistyped one is named, without its value", async () => {
    const varFiles = [join(write({ "a.hcl": "counts = 1" }), "a.hcl")];
    const vars = { cuont: 2, count: "hunter2", tags: [[]], resources: { cpu: 1, memroy: 2 } };
    const { message } = await render(ALL, typed, { vars, varFiles }).catch((error) => error);
    expect(message).toContain(
      'a.hcl: counts is not a variable of the pack "demo" (it declares count, tags, resources)',
    );
    expect(message).toContain("vars.cuont is not a variable");
    expect(message).toContain("vars.count must be a number, but is a string");
    expect(message).toContain("vars.tags[0] must be a string, but is a list");
    expect(message).toContain('vars.resources has the attribute "memroy", which its type lacks (it has cpu, memory)');
    expect(message).not.toContain("hunter2");
  });

  test("one without a default must be set, and a default of null sets it", async () => {
    const variables = variable("needed") + variable("optional", "default = null");
    await expect(render(ALL, variables)).rejects.toThrow(/: the variable "needed" has no default; set it in vars/);
    expect(await render(ALL, variables, { allowUnsetVars: true })).toBe('{"needed":null,"optional":null}');
  });

  test("a validation refuses in the pack's words", async () => {
    const rule = 'validation {\n condition = contains(["a", "b"], var.mode)\n error_message = "Use a or b."\n}';
    const variables = variable("mode", 'default = "a"', rule);
    expect(await render(ALL, variables)).toBe('{"mode":"a"}');
    await expect(render(ALL, variables, { vars: { mode: "c" } })).rejects.toThrow(
      'variables.hcl, line 3, column 1: the variable "mode" is not valid: Use a or b.',
    );
  });

  test("one template's changes to a dict do not reach the next", async () => {
    const template = '[[ $d := var "d" . ]][[ len $d ]][[ $_ := set $d "k" 1 ]][[ len (var "d" .) ]]';
    const files = {
      "variables.hcl": variable("d", "default = {}"),
      [JOB]: template,
      "templates/z.nomad.tpl": template,
    };
    expect(Object.values((await getPack(files)).jobspecs)).toEqual(["01", "01"]);
  });

  test("a secret leaf makes the result secret", async () => {
    const source = write(pack({ "variables.hcl": variable("db"), [JOB]: '[[ var "db.password" . | sha256sum ]]' }));
    const result = await provider.invokeMarked("getPack", { source, vars: { db: { password: secret("hunter22") } } });
    expect(JSON.parse(inClear(result))).toMatchObject({ jobspecs: "[secret]", name: "demo" });
  });
});

describe("dependencies", () => {
  const dependency = (name: string, line: string) => `dependency "${name}" {\n${line}\n}\n`;
  const inner = (name: string, template: string, more = "") =>
    pack({ "metadata.hcl": metadata(name, more), "variables.hcl": variable("port", "default = 1"), [JOB]: template });
  const files = {
    "metadata.hcl": metadata(
      "demo",
      dependency("db", 'alias = "main"') + dependency("db", 'alias = "copy"') + dependency("off", "enabled = false"),
    ),
    "templates/_helpers.tpl": '[[ define "own" ]]top[[ end ]]',
    [JOB]:
      '[[ template "own" ]] [[ template "shared" ]] [[ var "port" .copy.disk ]] [[ deps_tree . ]] [[ range $k, $d := deps . ]][[ $k ]]=[[ $d.Name ]] [[ end ]]',
    ...under("deps/db", inner("db", '[[ template "own" ]] [[ var "port" . ]]', dependency("disk", ""))),
    "deps/db/templates/_helpers.tpl": '[[ define "own" ]]db[[ end ]][[ define "shared" ]]lent[[ end ]]',
    ...under("deps/db/deps/disk", inner("disk", "")),
  };

  test("each alias has its own variables, and a pack's own helper wins", async () => {
    const varFiles = [join(write({ "a.hcl": "copy.disk.port = 4" }), "a.hcl")];
    expect((await getPack(files, { varFiles, vars: { main: { port: 2 }, "copy.port": 3 } })).jobspecs).toEqual({
      [`demo/main/${JOB}`]: "db 2",
      [`demo/copy/${JOB}`]: "db 3",
      [`demo/${JOB}`]: "top lent 4 [.copy .copy.disk .main .main.disk] copy=db main=db ",
    });
  });

  test("a missing one, and a circle, are refused", async () => {
    const needing = (name: string) => getPack({ "metadata.hcl": metadata("demo", dependency(name, "")) });
    await expect(needing("db")).rejects.toThrow("its dependency is not in deps/db");
    await expect(needing("..")).rejects.toThrow("more than the limit of 200 dependencies, or they form a circle");
  });

  test("the older syntax has variables as fields, and each syntax says when the other is meant", async () => {
    const older = {
      "metadata.hcl": metadata("demo", dependency("db", "")),
      "variables.hcl": variable("name", 'default = "a"'),
      [JOB]: "[[ .my.name ]] [[ .demo.name ]] [[ .db.port ]] [[ .nomad_pack.pack.version ]]",
      ...under("deps/db", inner("db", "[[ .my.port ]] [[ .nomad_pack.pack.name ]][[ .demo ]]")),
    };
    const { jobspecs } = await getPack(older, { parserV1: true, vars: { demo: { name: "b" }, db: { port: 2 } } });
    expect(jobspecs).toEqual({ [`demo/${JOB}`]: "b b 2 1.2.0", [`demo/db/${JOB}`]: "2 db" });
    await expect(getPack(older)).rejects.toThrow(".my belongs to the older syntax of packs; set parserV1");
    await expect(render('[[ var "a" . ]]', "", { parserV1: true })).rejects.toThrow("take out parserV1");
  });
});

describe("functions", () => {
  test.for([
    ['[[ var "a.b" . ]]|[[ var "a.c" . ]]|[[ var "x" . | typeOf ]]|[[ must_var "a.b" . ]]', "1||string|1"],
    ['[[ must_meta "app.url" . ]]|[[ meta "pack" . ]]|[[ (metas .).pack.version ]]', "https://example.com||1.2.0"],
    ['[[ toStringList (list "a" "b\\"") ]] [[ toStringList "a" ]] [[ toStringList list ]]', '["a", "b\\""] ["a"] []'],
    ['[[ define "d" ]]<[[ . ]]>[[ end ]][[ tpl `[[ template "d" var "a.b" . ]][[ index dict "x" ]]` . ]]', "<1>"],
    ['[[ fileRelative "a.txt" . ]] [[ fileContents "a.txt" ]] [[ fileContents (print packPath "/a.txt") ]]', "é é é"],
    ['[[ fileContents "package.json" | fromJson | dig "name" "" ]]', "pulumi-steppe"],
    ["[[ keys (dict `b` 1 `a` 2) ]] [[ values (dict `b` 1 `a` 2) ]]", "[a b] [2 1]"],
    ["[[ if false ]][[ genCA `a` 1 ]][[ end ]]not called", "not called"],
  ])("%s", async ([template, expected]) => {
    expect(await render(template, variable("a", "default = { b = 1 }"), {}, { "a.txt": "é" })).toBe(expected);
  });

  test("random values have their forms, and the caller is warned of them", async () => {
    const template =
      '[[ uuidv4 ]] [[ randAlphaNum 9 ]] [[ randAlpha 9 ]] [[ randNumeric 9 ]] [[ randBytes 3 ]] [[ randInt 5 7 ]] [[ shuffle "aab" ]] [[ randAscii 9 ]]';
    const [first, second] = [await render(template), await render(template)];
    expect(first).toMatch(
      /^\w{8}-\w{4}-4\w{3}-[89ab]\w{3}-\w{12} \w{9} [a-zA-Z]{9} \d{9} \S{4} [56] (aab|aba|baa) [ -~]{9}$/,
    );
    expect(first).not.toBe(second);
    expect(warnings()).toContain(`demo/${JOB} differs on each call`);
  });

  test("look-ups ask Nomad, and what is made from a Nomad variable is secret", async () => {
    await nomad.api("PUT", "/v1/var/app/db", { Items: { password: "hunter22" } });
    const lists =
      '[[ nomadRegions ]] [[ range nomadNamespaces ]][[ (nomadNamespace .Name).Name ]][[ end ]] [[ range nomadVariables "default" "app" ]][[ .Path ]][[ end ]]';
    expect(await render(lists)).toBe("[global] default app/db");

    const template = '[[ (nomadVariable "app/db" "default").Items.password | upper ]]';
    expect(await render(template)).toBe("HUNTER22");
    const marked = await provider.invokeMarked("getPack", { source: write(pack({ [JOB]: template })) });
    expect(inClear(marked)).not.toContain("HUNTER22");
    await expect(render('\n[[ nomadVariable "no" "default" ]]')).rejects.toThrow(
      /line 2, column 4: nomadVariable: .*not found/,
    );
  });
});

test.for<[Files, string]>([
  [{ [JOB]: 'a\n  é [[ must_var "x" . ]]' }, `demo/${JOB}, line 2, column 8: must_var: there is no variable "x"`],
  [{ [JOB]: "[[ toYaml . ]]" }, 'line 1, column 4: there is no function "toYaml"'],
  [{ [JOB]: '[[ genCA "a" 1 ]]' }, "genCA: Steppe does not have this function of sprig"],
  [{ [JOB]: '[[ b64dec "?" ]]' }, "b64dec: the text is not valid base64"],
  [{ [JOB]: "\n[[ if 1 ]]" }, "line 2, column 4: this if has no end"],
  [{ [JOB]: '[[ range list 1 ]][[ var "a" . ]][[ end ]]' }, "must be a pack, such as . or $, but is int"],
  [
    { [JOB]: '[[ template "h" ]]', "templates/_h.tpl": '[[ define "h" ]]\n[[ fail "No." ]][[ end ]]' },
    "_h.tpl, line 2, column 4: fail: No.",
  ],
  [{ [JOB]: Buffer.from("\ufeffjob", "utf16le") }, `${JOB} is not UTF-8 text`],
  [
    { "variables.hcl": variable("a", "defualt = 1") },
    'variables.hcl, line 2, column 1: "defualt" does not belong here',
  ],
  [
    { "variables.hcl": variable("a", "type = number", 'default = "a"') },
    "line 3, column 1: the default must be a number",
  ],
  [{ "variables.hcl": variable("a") + variable("b", "default = = 1") }, "variables.hcl, line 5, column"],
  [{ "metadata.hcl": "app {}" }, "metadata.hcl, line 1, column 1: there must be a pack block with a name"],
])("an error gives the place and the cause: $1", async ([files, message]) => {
  await expect(getPack(files)).rejects.toThrow(message);
});

describe("a pack is a stranger's code", () => {
  const doubled = (times: number, start: string, step: string) =>
    `[[ $x := ${start} ]][[ range ${times} ]][[ $x = ${step} ]][[ end ]]`;

  test.for([
    ['[[ define "a" ]][[ template "a" ]][[ end ]][[ template "a" ]]', "more than 100 deep, which is the limit"],
    ['[[ $t := "[[ tpl . . ]]" ]][[ tpl $t $t ]]', "more than 100 deep, which is the limit"],
    [`[[ ${"(".repeat(101)}1${")".repeat(101)} ]]`, "nested more than 100 levels deep"],
    ["[[ range 1000000000000 ]][[ end ]]", "the limit of 5,000,000 steps"],
    [`${doubled(60, "1", "list $x $x")}[[ deepCopy $x ]]`, "the limit of 5,000,000 steps"],
    ['[[ $d := dict ]][[ toJson (set $d "a" $d) ]]', "nested more than 100 levels deep"],
    ["[[ until 1000000000 ]]", "the limit of 200,000 entries"],
    [doubled(60, "list 1", "concat $x $x"), "the limit of 200,000 entries"],
    [doubled(60, '"a"', "print $x $x"), "the limit of"],
    ['[[ repeat 1000000000 "a" ]]', "the limit of 16 MiB"],
    ['[[ repeat 9000 "\\n" | indent 9000 ]]', "the limit of 16 MiB"],
    ['[[ $s := repeat 999999 "a" ]][[ range 99 ]][[ $s ]][[ end ]]', "the limit of 16 MiB"],
    ['[[ printf "%999999999d" 1 ]]', "the limit of 1,000,000"],
  ])("%s is refused", async ([template, limit]) => {
    await expect(render(template)).rejects.toThrow(limit);
  });

  test("so is a default without end, while no regular expression takes long", async () => {
    const loops = `default = ${"[for a in [1, 2, 3, 4, 5, 6, 7, 8] : ".repeat(20)}1${"]".repeat(20)}`;
    await expect(render("", variable("a", loops))).rejects.toThrow("the limit of 5,000,000 steps");
    expect(await render('[[ regexMatch "^(a+)+$" (print (repeat 99 "a") "b") ]]')).toBe("false");
  });

  test("it reads an environment variable only if the program lists it, and the result is then secret", async () => {
    const template = '[[ env "PACK_GREETING" | upper ]] [[ expandenv "${PACK_GREETING}" | len ]]';
    await expect(render(template)).rejects.toThrow('"PACK_GREETING", list it in allowEnv');
    await expect(render('[[ expandenv "$HOME" ]]', "", { allowEnv: ["PACK_GREETING"] })).rejects.toThrow(
      '"HOME", list it',
    );
    const args = { source: write(pack({ [JOB]: template })), allowEnv: ["PACK_GREETING"] };
    expect(Object.values((await provider.invoke("getPack", args)).jobspecs)).toEqual(["FROM THE ENVIRONMENT 20"]);
    expect(inClear(await provider.invokeMarked("getPack", args))).not.toContain("FROM THE");
  });

  test("it reads a file outside itself and the project only if the program lists it, whatever the way", async () => {
    const outside = write({ "private.txt": "private" });
    const file = join(outside, "private.txt");
    const reading = (template: string, link = "link") => {
      const source = write(pack({ [JOB]: template }));
      symlinkSync(file, join(source, link));
      return source;
    };
    for (const source of [
      reading(`[[ fileContents "${file}" ]]`),
      reading(`[[ fileRelative "../${outside.split("/").at(-1)}/private.txt" . ]]`),
      reading('[[ fileRelative "link" . ]]'),
      reading("", "templates/linked.nomad.tpl"),
    ]) {
      await expect(provider.invoke("getPack", { source })).rejects.toThrow("is outside the pack and the project");
      expect(Object.values((await provider.invoke("getPack", { source, allowPaths: [outside] })).jobspecs)).toEqual([
        "private",
      ]);
    }
    await expect(render(`[[ fileContents "${outside}/none" ]]`)).rejects.toThrow("is outside the pack and the project");
  });
});

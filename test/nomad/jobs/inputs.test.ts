import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { buildExecutables } from "../../../scripts/build/index.ts";
import { Provider, settingsFor, UNKNOWN, useProvider } from "../../support/driver.ts";
import { apiJob, byHand, hcl, useIdleNomad } from "./jobs.ts";

const nomad = await useIdleNomad();
const provider = await useProvider("nomad", nomad);
const hand = byHand(nomad);
const json = (value: unknown) => ({ jobspec: JSON.stringify(value), json: true });
const periodic = 'type = "batch"\nperiodic {\n cron = "0 0 1 1 *"\n }';

describe.concurrent("is no change", () => {
  test.each<[string, (id: string) => object, (id: string) => object]>([
    ["comment", (id) => ({ jobspec: hcl(id) }), (id) => ({ jobspec: `# why\n${hcl(id)}` })],
    [
      "periodic",
      (id) => ({ jobspec: hcl(id, { job: periodic }) }),
      (id) => ({ jobspec: `#\n${hcl(id, { job: periodic })}` }),
    ],
    ["windows", (id) => ({ jobspec: hcl(id) }), (id) => ({ jobspec: `\ufeff${hcl(id).replaceAll("\n", "\r\n\t")}` })],
    [
      "default",
      (id) => ({ jobspec: hcl(id) }),
      (id) => ({ jobspec: hcl(id, { job: 'type = "service"\npriority = 50' }) }),
    ],
    [
      "wrapper",
      (id) => json(apiJob(id)),
      (id) => ({ jobspec: `\ufeff${JSON.stringify({ Job: apiJob(id) }, null, "\t")}`, json: true }),
    ],
    ["case", (id) => json(apiJob(id)), (id) => json({ job: { id, taskgroups: apiJob(id).TaskGroups } })],
    [
      "legacy",
      (id) => ({ jobspec: hcl(id) }),
      (id) => ({ jobspec: hcl(id), vaultToken: "t", hcl2: { enabled: true } }),
    ],
    ["namespace", (id) => ({ jobspec: hcl(id) }), (id) => ({ jobspec: hcl(id), namespace: "default" })],
  ])("%s", async (id, first, second) => {
    const job = await provider.create("Job", { ...first(id) });
    expect((await job.up({ ...second(id) })).op).toBe("same");
    expect(await job.refresh()).toEqual([]);
    expect(job.inputs).toMatchObject(second(id));
    expect((await job.preview({ ...second(id) })).op).toBe("same");
    expect((await hand.get(id)).Version).toBe(0);
  });

  test("a value that is made up on each parse", async () => {
    const inputs = (rev: string) => ({
      jobspec: hcl("random", { rev: `${rev}\${uuidv4()}` }),
      hcl2: { allowFs: true },
    });
    const job = await provider.create("Job", inputs("a"));
    expect([await job.refresh(), (await job.preview(inputs("a"))).op]).toEqual([[], "same"]);
    await job.up({ ...inputs("a"), purgeOnDestroy: true });
    expect((await hand.get("random")).Version).toBe(0);
    await job.up(inputs("b"));
    expect((await hand.task("random")).Env.REV).toMatch(/^b/);
  });
});

test("variables mean what -var means, and go into the submission", async () => {
  const top =
    'variable "port" { type = number }\nvariable "zones" { type = list(string) }\nvariable "motd" { type = string }';
  const jobspec = hcl("vars", { top, job: "datacenters = var.zones\nmeta {\n port = var.port\n motd = var.motd\n}" });
  const vars = { port: "8125", zones: '["dc1","dc9"]', motd: "l1\nl2 ${x} %{y} é\n" };
  const job = await provider.create("Job", { jobspec, hcl2: { vars } });
  expect(await hand.get("vars")).toMatchObject({
    Datacenters: ["dc1", "dc9"],
    Meta: { port: "8125", motd: vars.motd },
  });
  expect(await hand.get("vars", "/submission?version=0")).toMatchObject({
    Source: jobspec,
    VariableFlags: { port: vars.port, zones: vars.zones },
    Variables: expect.stringContaining("\nmotd = "),
  });
  expect((await provider.import("Job", "vars@default")).inputs).toEqual({ jobspec, hcl2: { vars } });
  expect(await job.refresh()).toEqual([]);
  expect((await job.preview({ jobspec, hcl2: { vars: { ...vars, port: 8125 } } })).op).toBe("same");
  expect((await job.preview({ jobspec, hcl2: { vars: { ...vars, port: 1 } } })).changes).toEqual({
    "hcl2.vars.port": "update",
  });
});

test("an edit to a file that the job reads is a change", async () => {
  const banner = join(nomad.directory, "banner.txt");
  const jobspec = hcl("sign", { task: `template {\n data = file("${banner}")\n destination = "local/b"\n }` });
  const inputs = { jobspec, hcl2: { allowFs: true } };
  await writeFile(banner, "open");
  const job = await provider.create("Job", inputs);
  expect((await job.preview(inputs)).op).toBe("same");
  await writeFile(banner, "closed ${now}");
  expect((await job.up(inputs)).op).toBe("update");
  expect((await hand.task("sign")).Templates[0].EmbeddedTmpl).toBe("closed ${now}");
  await expect(job.preview({ jobspec })).rejects.toThrow(/Set hcl2.allowFs/);
});

test("hcl2.enabled asks for what happens anyway, and gets no warning", async () => {
  const job = provider.resource("Job");
  await job.check({ jobspec: hcl("enabled"), hcl2: { enabled: true }, hcl1: true });
  expect(job.logged("warning")).toMatch(/^hcl1 has no effect[^\n]*$/);
});

test("CRLF stays inside a heredoc, with a warning", async () => {
  const task = 'template {\n destination = "local/b"\n data = <<E\nx\nE\n }';
  const job = await provider.create("Job", { jobspec: hcl("crlf", { task }).replaceAll("\n", "\r\n") });
  expect((await hand.task("crlf")).Templates[0].EmbeddedTmpl).toBe("x\r\n");
  expect(job.logged("warning").match(/CRLF/g)).toHaveLength(1);
});

test("an integer past 2^53 arrives exactly", async () => {
  const { jobspec } = json(apiJob("exact"));
  await provider.create("Job", { jobspec: jobspec.replace('"command"', '"n":9007199254740993,"command"'), json: true });
  const direct = jobspec.replace('"command"', '"n":9007199254740993,"command"').replace("exact", "direct");
  await nomad.api("POST", "/v1/jobs", `{"Job":${direct}}`);
  const digits = async (id: string) =>
    /"n":([^,}]+)/.exec(await (await nomad.fetch("GET", `/v1/job/${id}`)).text())?.[1];
  expect(await digits("exact")).toBe(await digits("direct"));
});

test.each<[string, object, RegExp]>([
  ["no job", {}, /exactly one of jobspec and spec/],
  ["broken HCL", { jobspec: 'job "x" {\n  nope = 1\n}' }, /line 2, column 3: Unsupported argument/],
  ["two jobs", { jobspec: hcl("x") + hcl("y") }, /Duplicate job block.* at line 2\./],
  ["the name of a file", { jobspec: "./web.nomad.hcl" }, /give the file's text/],
  ["an invalid job", { jobspec: 'job "x" {}' }, /Missing job task groups/],
  ["JSON with no ID", json({ Name: "x" }), /jobspec has no "ID"/],
  ["broken JSON", { jobspec: '{"ID": "x",\n}', json: true }, /jobspec is not valid JSON.*line 2/],
  ["groups that are no list", json({ ID: "x", TaskGroups: {} }), /lists of objects/],
  ["a count in quotes", json({ ID: "x", TaskGroups: [{ Count: "3" }] }), /"Count" that is not a whole number/],
  ["JSON without the flag", { jobspec: JSON.stringify(apiJob("x")) }, /set json to true/],
  ["HCL with the flag", { jobspec: hcl("x"), json: true }, /leave json unset/],
  ["UTF-16", { jobspec: Buffer.from(hcl("x"), "utf16le").toString() }, /UTF-16/],
  ["CR line endings", { jobspec: hcl("x").replaceAll("\n", "\r") }, /CR line endings/],
  ["deep HCL", { jobspec: `a = ${"[".repeat(1e6)}` }, /100 levels/],
  ["deep JSON", { jobspec: `${'{"a":'.repeat(1e5)}1${"}".repeat(1e5)}`, json: true }, /100 levels/],
  ["a deep variable", { jobspec: "variables { a = [] }", hcl2: { vars: { a: "[".repeat(1e3) } } }, /vars.a is nested/],
  ["a huge jobspec", { jobspec: "#".repeat(2 ** 24 + 1) }, /16 MiB/],
  ["two namespaces", { jobspec: hcl("x", { job: 'namespace = "a"' }), namespace: "b" }, /remove one/],
  ["completion of a service", { jobspec: hcl("x"), waitFor: "complete" }, /needs a batch job/],
  ["an ID that the API routes elsewhere", { jobspec: hcl("x/versions") }, /cannot address/],
])("refuses %s", async (_, inputs, message) => {
  await expect(provider.resource("Job").preview({ ...inputs })).rejects.toThrow(message);
});

describe("a preview", () => {
  test("names the changed fields by group and task", async () => {
    const job = await provider.create("Job", { jobspec: hcl("shown") });
    const { outputs } = await job.preview({
      jobspec: hcl("shown", { rev: "b", task: 'kill_timeout = "7s"', job: "priority = 60" }),
    });
    expect(outputs).toMatchObject({ name: "shown", namespace: "default", type: "service", version: UNKNOWN });
    expect(job.logged("info").split("\n")).toEqual([
      'Plan for job "shown":',
      '  ~ Priority: "50" => "60"',
      '  ~ group "web", task "run"',
      '      ~ Env[REV]: "a" => "b"',
      '      ~ KillTimeout: "5s" => "7s"',
      '  Allocations of group "web": 1 to create',
    ]);
    expect(job.logged("warning")).toMatch(/group "web" cannot place 1 allocation: no node is ready/);
    expect((await hand.get("shown")).Version).toBe(0);
  });

  test("says that a job will be taken over, and knows its outputs if it stays as it is", async () => {
    await hand.register(hcl("there"));
    const job = provider.resource("Job");
    expect((await job.preview({ jobspec: hcl("there"), adopt: true })).outputs).toMatchObject({
      version: 0,
      priority: 50,
    });
    expect(job.logged()).toBe('adopt is set, so this resource takes over the job "there".');
  });

  test("passes with unknown variables", async () => {
    const inputs = { jobspec: hcl("beacon", { top: 'variable "port" {}' }), hcl2: { vars: { port: UNKNOWN } } };
    const { outputs } = await provider.resource("Job").preview(inputs);
    expect(outputs).toMatchObject({ name: UNKNOWN, namespace: UNKNOWN, taskGroups: UNKNOWN });
  });

  test.each(["namespace", "node_pool"])("passes when the %s is not there yet", async (key) => {
    const job = provider.resource("Job");
    expect((await job.preview({ jobspec: hcl("early", { job: `${key} = "later"` }) })).outputs.name).toBe("early");
    expect(job.logged()).toMatch(/no plan yet: nonexistent .* "later"/);
  });

  test("passes when the cluster is not there yet", async () => {
    await using early = await Provider.start("nomad", { address: `unix://${join(nomad.directory, "later.sock")}` });
    const job = early.resource("Job");
    expect((await job.preview({ jobspec: hcl("early") })).outputs.name).toBe(UNKNOWN);
    expect(job.logged("warning")).toMatch(/no plan: cannot reach Nomad/);
  });
});

describe.concurrent("hcl2.varFiles", () => {
  const top = 'variable "a" {}\nvariable "b" {}\nvariable "c" {}\nvariable "zones" { type = list(string) }';
  const jobspec = (id: string) =>
    hcl(id, { top, job: "datacenters = var.zones\nmeta {\n a = var.a\n b = var.b\n c = var.c\n}" });
  const first = '\ufeff# why\r\na = "first"\r\nb = "first"\r\nzones = ["x"]\r\nc = <<E\nline\nE';

  test("have the precedence of -var-file, and go into the submission", async () => {
    const hcl2 = { varFiles: [first, '{ "b": "${second}", "zones": ["y"] }', ""], vars: { a: "flag" } };
    const job = await provider.create("Job", { jobspec: jobspec("filed"), hcl2 });
    const live = { Datacenters: ["y"], Meta: { a: "flag", b: "${second}", c: "line\n" } };
    expect([await hand.get("filed"), await job.refresh()]).toMatchObject([live, []]);
    const { Source: JobHCL, Variables } = await hand.get("filed", "/submission?version=0");
    expect(await nomad.api("POST", "/v1/jobs/parse", { JobHCL, Variables: `a = "flag"\n${Variables}` })).toMatchObject(
      live,
    );
    const { changes } = await job.preview({ jobspec: jobspec("filed"), hcl2: { ...hcl2, varFiles: [first] } });
    expect(Object.keys(changes)).toContain("hcl2.varFiles[1]");
  });

  test("may be JSON after a comment, and have numbers with an exponent", async () => {
    const hcl2 = {
      varFiles: [first, '# prod\r\n/* eu */ // west\n{ "a": "json" }', "b = 1e3\nzones = [2e1]", "# none"],
    };
    await provider.create("Job", { jobspec: jobspec("commented"), hcl2 });
    expect(await hand.get("commented")).toMatchObject({ Datacenters: ["20"], Meta: { a: "json", b: "1000" } });
  });

  test("go with a jobspec whose heredoc has megabytes, and more code than the grammar takes is refused", async () => {
    const withLocal = (value: string) => ({
      jobspec: `locals {\nbig = ${value}\n}\n${jobspec("big")}`,
      hcl2: { varFiles: [first] },
    });
    const job = provider.resource("Job");
    await expect(job.preview(withLocal(`[${"1,".repeat(2 ** 21)}]`))).rejects.toThrow("limit of 2 MiB of HCL");
    await job.preview(withLocal(`<<E\n${"text".repeat(600_000)}\nE`));
    expect(job.logged("info")).toContain("new job");
  });

  test.each([
    ['d = "x"', /varFiles\[1\] sets "d", which is not a variable/],
    ['a = "x"\na = "y"', /varFiles\[1\] sets a twice/],
    ['\nvariable "a" {}', /varFiles\[1\], line 2, .* only lines such as name = "value"/],
    ["a = nope()", /varFiles\[1\], variable a: /],
    ['{ "a": }', /varFiles\[1\] is not valid JSON/],
    ["prod.vars.hcl", /varFiles\[1\] looks like the path .* a Job takes the file's text/],
    ["./my vars/prod\n", /looks like the path/],
    ["# old\n{ a = 1 }", /varFiles\[1\] is not valid JSON.*line 2/],
  ])("refuse %j", async (file, message) => {
    const inputs = { jobspec: jobspec("misfiled"), hcl2: { varFiles: [first, file] } };
    await expect(provider.resource("Job").preview(inputs)).rejects.toThrow(message);
  });
});

test("a misspelt key of a job in JSON is named by the preview and by the update", async () => {
  const [group] = apiJob("misspelt").TaskGroups;
  const Tasks = [{ ...group.Tasks[0], Resources: { MemoryMBs: 64, cpu: 50 } }];
  const inputs = json({ ID: "misspelt", Priorty: 70, TaskGroups: [{ ...group, Tasks }] });
  const job = provider.resource("Job");
  await job.preview(inputs);
  await job.up(inputs);
  expect(
    job.logged("warning").match(/does not know Priorty, TaskGroups\[0\].Tasks\[0\].Resources.MemoryMBs, and/g),
  ).toHaveLength(2);
});

test.runIf(process.platform === "linux")("files and list variables work under ulimit -v of 4 GB", async () => {
  const plugin = join(process.env.STEPPE_BIN ?? (await buildExecutables()), "pulumi-resource-nomad");
  const script = `#!/bin/sh\nulimit -v 4000000\nexec "${plugin}" "$@"\n`;
  const wrapper = join(nomad.directory, "pulumi-resource-nomad");
  await writeFile(wrapper, script, { mode: 0o755 });
  await using limited = await Provider.start("nomad", settingsFor("nomad", nomad), { bin: nomad.directory });
  const jobspec = hcl("cramped", {
    top: 'variable "zones" { type = list(string) }',
    job: `datacenters = var.zones\nmeta {\n text = file("${wrapper}")\n }`,
  });
  await limited.create("Job", { jobspec, hcl2: { allowFs: true, vars: { zones: '["a", "b"]' } } });
  expect(await hand.get("cramped")).toMatchObject({ Datacenters: ["a", "b"], Meta: { text: script } });
});

/** What the command does to a project and its stack. That the programs give no diff is in `test/switching`. */
import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { run as runCommand } from "../../../scripts/run.ts";
import { useConsul, useNomad } from "../../support/agents.ts";
import { declareResource, inline, useStack } from "../../support/pulumi.ts";
import { idleJobspec } from "../../switching/rows.ts";
import { steppe, useDirectories } from "../command.ts";

const directoryWith = useDirectories();
const [nomad, consul] = await Promise.all([useNomad({ client: false }), useConsul()]);
const project = await useStack();
const env = {
  NOMAD_ADDR: nomad.address,
  NOMAD_TOKEN: nomad.token,
  CONSUL_HTTP_ADDR: consul.address,
  CONSUL_HTTP_TOKEN: consul.token,
};

async function submit(Source: string) {
  const Job = await nomad.api("POST", "/v1/jobs/parse", { JobHCL: Source });
  await nomad.api("PUT", "/v1/jobs", { Job, Submission: { Source, Format: "hcl2" } });
}
await submit(idleJobspec("web"));

/** A project with no stack. */
function newProject(runtime = "nodejs", files = {}) {
  const cwd = directoryWith({ "Pulumi.yaml": `name: shop\nruntime: ${runtime}\n`, ...files });
  return {
    path: (file: string) => join(cwd, file),
    read: (file: string) => readFileSync(join(cwd, file), "utf8"),
    names: () => readdirSync(cwd).filter((name) => name !== "Pulumi.yaml"),
    run: (line: string) => steppe(["import", ...line.split(" ")], { cwd, env }),
  };
}

const inStack = (line: string) =>
  steppe(["import", ...line.split(" ")], { cwd: project.directory, env: { ...project.env, ...env } });

test.each([
  ["nodejs", "nomad-import.ts", "nomad-import-files", 'import "./nomad-import";'],
  ["python", "nomad_import.py", "nomad_import_files", "import nomad_import"],
])("a %s project gets a program, and the steps that follow", async (runtime, program, folder, line) => {
  const { run, read } = newProject(runtime);
  expect(await run("nomad --type Job --prefix web")).toMatchObject({
    code: 0,
    out: `Wrote 1 resource to nomad-import.json, and their code to ${program}.
Wrote 1 file that it reads to ${folder}/.
Next:
  1. Run: pulumi import --file nomad-import.json --generate-code=false
  2. Add to your program: ${line}
  3. Run, and expect no changes: pulumi preview
`,
  });
  expect(read(`${folder}/job-web.nomad.hcl`)).toBe(idleJobspec("web"));
  expect(read(program)).toContain('read("job-web.nomad.hcl")');
});

test.each([
  ["nodejs", "--no-program"],
  ["{ name: nodejs, options: { typescript: false } }", "--json"],
  ["dotnet", "--json"],
])("a %s project with %s gets only the import file", async (runtime, option) => {
  const { run, names } = newProject(runtime);
  await run(`nomad --type Job ${option}`);
  expect(names()).toEqual(["nomad-import.json"]);
});

test("a project that uses Steppe only for the other provider is told to add this one", async () => {
  const hint = "This project does not use Steppe for nomad yet. Before the import, run: steppe use --sdk nomad\n";
  const outWith = async (...names: string[]) => {
    const providers = JSON.stringify(names.map((name) => ({ name, path: "./.steppe" })));
    return (await newProject(`nodejs\nplugins: { providers: ${providers} }`).run("nomad --type Job")).out;
  };
  expect(await outWith("consul")).toContain(hint);
  expect(await outWith("consul", "nomad")).not.toContain(hint);
});

test("Node.js finds the program by the name that the import file has too", async () => {
  const { run, path } = newProject();
  await run("nomad --type Job");
  writeFileSync(path("nomad-import.ts"), 'module.exports = "the program" as string;');
  expect(await runCommand("node", ["-p", 'require("./nomad-import")'], { cwd: path("") })).toBe("the program\n");
});

test("an ES module finds its files without __dirname", async () => {
  const { run, read } = newProject("nodejs", { "package.json": '{ "type": "module" }' });
  expect((await run("nomad --type Job")).out).toContain('import "./nomad-import.js";');
  expect(read("nomad-import.ts")).toContain("path.join(import.meta.dirname, ");
});

test("a program that nobody has touched gives way to the next, with its files", async () => {
  const { run, names, path } = newProject();
  await submit(idleJobspec("api"));
  await run("nomad --type Job");
  await run("nomad --type Job --prefix api");
  expect(names()).toEqual(["nomad-import-files", "nomad-import.js", "nomad-import.json", "nomad-import.ts"]);
  expect(readdirSync(path("nomad-import-files"))).toEqual(["job-api.nomad.hcl"]);
});

test.each([
  "nomad-import.ts",
  "nomad-import.js",
  "nomad-import-files/job-web.nomad.hcl",
  "nomad-import-files/notes.txt",
])("an edit of %s is kept, and the program gets another name", async (edited) => {
  const { run, read, path } = newProject();
  await run("nomad --type Job");
  appendFileSync(path(edited), "\n");
  const before = [read(edited), read("nomad-import.ts")];
  expect((await run("nomad --type Job --prefix web")).out).toContain('import "./nomad-import-2";');
  expect([read(edited), read("nomad-import.ts")]).toEqual(before);
  expect(read("nomad-import-2-files/job-web.nomad.hcl")).toBe(idleJobspec("web"));
});

test("an edited import file is left alone", async () => {
  const { run, read, path } = newProject();
  await run("nomad --type Job");
  const edited = read("nomad-import.json").replace('"logicalName": "web"', '"logicalName": "site"');
  writeFileSync(path("nomad-import.json"), edited);
  expect(await run("nomad --type Job")).toMatchObject({ code: 1, err: expect.stringContaining("has been edited") });
  expect(read("nomad-import.json")).toBe(edited);
});

test("what looks like a secret is named, and is neither shown nor written", async () => {
  await submit(idleJobspec("leaky").replace("GREETING = var.greeting", 'DB_PASSWORD = "made-up"'));
  await consul.api("PUT", "/v1/kv/shop/db/password", "made-up");
  await consul.api("PUT", "/v1/kv/shop/db/url", "postgres://web:made-up@db/shop");
  await consul.api("PUT", "/v1/kv/shop/db/host", "db");
  const { run, read } = newProject();
  const said = (await run("nomad --type Job")).out + (await run("consul --type Keys --keys shop/")).out;
  expect(said.match(/^ {2}(Job|Keys) .*/gm)).toEqual([
    "  Job leaky: jobspec, line 9",
    "  Keys shop-db: key shop/db/password",
    "  Keys shop-db: key shop/db/url",
  ]);
  const files = ["nomad-import.ts", "consul-import.ts", "nomad-import-files/job-leaky.nomad.hcl"].map(read);
  expect([said, ...files].join()).not.toContain("made-up");
});

test("where Pulumi would generate the code, an object with a secret is left out", async () => {
  const { run, read } = newProject("dotnet");
  const { code, out } = await run("nomad --type Job");
  expect([code, out]).toEqual([3, expect.stringMatching(/Job leaky@default: it holds a secret.*--no-program/)]);
  expect(read("nomad-import.json")).not.toContain("leaky");

  const asked = await run("nomad --type Job --no-program");
  expect([asked.code, asked.out]).toEqual([0, expect.stringContaining("--generate-code=false")]);
  expect(read("nomad-import.json")).toContain("leaky");
  await nomad.api("DELETE", "/v1/job/leaky");
});

test("with no stack the secrets go nowhere, and the command says so", async () => {
  await nomad.api("PUT", "/v1/var/db", { Items: { password: "made-up\n", user: "web", a: "1", z: "2" } });
  const { run, read, names } = newProject();
  const { code, out } = await run("nomad --type Variable");
  expect([code, out]).toEqual([3, expect.stringContaining("Could not store the program's secrets: no stack")]);
  expect(names().map(read).join()).not.toContain("made-up");
});

test("a secret goes into the stack's configuration once, and never over another value", async () => {
  await project.cli("config", "set", "variableDbItems", "mine");
  const first = JSON.parse((await inStack("nomad --type Variable --json")).out);
  const second = JSON.parse((await inStack("nomad --type Variable --json")).out);
  expect([first.program.secrets, second.program.secrets]).toEqual([["variableDbItems2"], []]);
  expect(await project.stack.getAllConfig()).toEqual({
    "steppe:variableDbItems": { value: "mine", secret: false },
    "steppe:variableDbItems2": { value: '{"a":"1","password":"made-up\\n","user":"web","z":"2"}', secret: true },
  });
  expect(readFileSync(second.program.file, "utf8")).toContain('("variableDbItems2")');
});

test("of more secrets than Pulumi can pass to a program, the largest are left out", async () => {
  for (const [path, length] of Object.entries({ "big/a": 50_000, "big/b": 60_000, "big/c": 50_000 })) {
    await nomad.api("PUT", `/v1/var/${path}`, { Items: { blob: "x".repeat(length) } });
  }
  const { code, out } = await inStack("nomad --type Variable --prefix big --out big.json");
  expect([code, out]).toEqual([3, expect.stringContaining("Variable big/b@default: its secrets do not fit")]);
  for (const file of ["big.json", "big.ts"]) {
    expect(readFileSync(join(project.directory, file), "utf8").match(/"big-."/g)).toEqual(['"big-a"', '"big-c"']);
  }
});

test("a program whose resources are in the stack is kept, although nobody has edited it", async () => {
  await inStack("nomad --type Job --prefix web --out jobs.json");
  const written = readFileSync(join(project.directory, "jobs.ts"), "utf8");
  const program = inline(() => {
    declareResource("nomad:index/job:Job", "web", { jobspec: idleJobspec("web") }, { import: "web@default" });
  });
  await project.stack.setAllConfig({
    "nomad:address": { value: nomad.address },
    "nomad:secretId": { value: nomad.token, secret: true },
  });
  await project.stack.up({ program });
  rmSync(join(project.directory, "jobs.json"));

  expect((await inStack("nomad --type Job --out jobs.json")).out).toContain('import "./jobs-2";');
  expect(readFileSync(join(project.directory, "jobs.ts"), "utf8")).toBe(written);
  expect(readFileSync(join(project.directory, "jobs-2.ts"), "utf8")).not.toContain("jobWeb");
});

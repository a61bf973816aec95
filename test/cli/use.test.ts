import { appendFileSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import manifest from "../../package.json" with { type: "json" };
import { installedIn, steppe, useDirectories } from "./command.ts";

const directoryWith = useDirectories();
const PROJECT = "name: shop\nruntime: nodejs\n";
const read = (...path: string[]) => readFileSync(join(...path), "utf8");
const providersIn = (directory: string) => parse(read(directory, "Pulumi.yaml")).plugins?.providers;

test("use finds a parent directory's Pulumi.yml, and writes a relative path", async () => {
  const root = directoryWith({ "shop/Pulumi.yml": PROJECT, "shop/src/a.ts": "", ...installedIn("my tools #1") });
  const { code, out } = await steppe(["use", "--json"], {
    cwd: join(root, "shop/src"),
    home: join(root, "my tools #1"),
  });
  expect(code).toBe(0);
  expect(JSON.parse(out)).toMatchObject({ file: join(root, "shop/Pulumi.yml"), changed: true, path: "../my tools #1" });
  expect(read(root, "shop/Pulumi.yml")).toBe(`${PROJECT}plugins: # added by steppe use
  providers: # added by steppe use
    - name: nomad # added by steppe use
      path: "../my tools #1"
    - name: consul # added by steppe use
      path: "../my tools #1"
`);
});

test("use names the package manager's link rather than its store", async () => {
  const cwd = directoryWith({ "Pulumi.yaml": PROJECT, ...installedIn("node_modules/.store/v1/dist/bin") });
  symlinkSync(".store/v1", join(cwd, "node_modules/pulumi-steppe"));
  await steppe(["use"], { cwd, home: join(cwd, "node_modules/.store/v1/dist/bin") });
  expect(providersIn(cwd)[0].path).toBe("./node_modules/pulumi-steppe/dist/bin");
});

test("use writes an absolute path where a linked project directory would make `..` lead elsewhere", async () => {
  const root = directoryWith({ "deep/shop/Pulumi.yaml": PROJECT, ...installedIn("tools") });
  symlinkSync("deep/shop", join(root, "link"));
  await steppe(["use"], { cwd: join(root, "deep/shop"), home: join(root, "tools"), env: { PWD: join(root, "link") } });
  expect(providersIn(join(root, "link"))[0].path).toBe(join(root, "tools"));
});

test("use moves to another installation, one provider at a time, and --undo works once both are gone", async () => {
  const cwd = directoryWith({ "Pulumi.yaml": PROJECT, ...installedIn("a"), ...installedIn("b") });
  await steppe(["use"], { cwd, home: join(cwd, "a") });
  await steppe(["use", "consul"], { cwd, home: join(cwd, "b") });
  expect(providersIn(cwd)).toEqual([
    { name: "consul", path: "./b" },
    { name: "nomad", path: "./a" },
  ]);
  for (const name of ["a", "b"]) rmSync(join(cwd, name), { recursive: true });
  await steppe(["use", "--undo"], { cwd });
  expect(read(cwd, "Pulumi.yaml")).toBe(PROJECT);
});

test("--undo keeps what was added since", async () => {
  const cwd = directoryWith({ "Pulumi.yaml": PROJECT, ...installedIn(".") });
  await steppe(["use"], { cwd });
  appendFileSync(join(cwd, "Pulumi.yaml"), "    # mine\n    - name: aws\n      path: aws\nmain: src\n");
  await steppe(["use", "--undo"], { cwd });
  expect(read(cwd, "Pulumi.yaml")).toMatch(/providers:.*\n {4}# mine\n {4}- name: aws\n {6}path: aws\nmain: src\n$/);
});

test("--undo first restores entries for Steppe that were written by hand, and then takes them out", async () => {
  const entries = "plugins:\n  providers:\n    - name: nomad\n      path: tools\n";
  const cwd = directoryWith({ "Pulumi.yaml": PROJECT + entries, ...installedIn("tools"), ...installedIn(".") });
  await steppe(["use"], { cwd });
  expect((await steppe(["use", "--undo"], { cwd })).err).toContain("an earlier entry for nomad names Steppe too");
  expect(read(cwd, "Pulumi.yaml")).toBe(PROJECT + entries);
  await steppe(["use", "--undo"], { cwd });
  expect(read(cwd, "Pulumi.yaml")).toBe(PROJECT);
});

test.each([
  ["node_modules/@pulumi/nomad/package.json", '{ "version": "2.100.0" }', /Steppe's nomad SDK/],
  ["venv/lib/python3.12/site-packages/pulumi_consul/pulumi-plugin.json", '{"version":"3.100.0"}', /consul SDK/],
  ["sdks/consul/consul/pulumi-plugin.json", '{"version":"3.100.0"}', /consul SDK/],
  ["Pulumi.yaml", `${PROJECT}packages:\n  nomad: ./node_modules/pulumi-steppe/dist/bin\n`, /packages.nomad still/],
  ["index.ts", 'new nomad.VariableItem("a", {})', /index.ts seems to use nomad.VariableItem,/],
  ["index.ts", 'import { JobDispatch } from "@pulumi/nomad";\nnew JobDispatch("a", {})', /nomad.JobDispatch,/],
  ["src/a.ts", 'new nomad.Job("a", { jobspec, waitFor: "healthy" })', /nomad.Job.waitFor,/],
  ["__main__.py", 'nomad.Job("a", jobspec=text, run_once=True)', /nomad.Job.runOnce,/],
  ["__main__.py", 'nomad.get_service_output(service_name="a")', /nomad.getService,/],
  ["main.go", 'consul.NewKeys(ctx, "a", &consul.KeysArgs{Adopt: pulumi.Bool(true)})', /consul.Keys.adopt,/],
  ["Main.yaml", "a:\n  type: nomad:Job\n  properties:\n    detach: false\n    spec:\n      id: a\n", /nomad.Job.spec,/],
  ["a.ts", 'new consul.Service("a", { checks: [{ checkId, grpc: "a:1" }] })', /consul.Service.checks.grpc,/],
  ["Pulumi.dev.yaml", "config:\n  nomad:waitForReady: 1m\n", /nomad.Provider.waitForReady,/],
])("--undo warns of what needs Steppe in %s", async (file, content, warning) => {
  const { code, err } = await steppe(["use", "--undo"], {
    cwd: directoryWith({ "Pulumi.yaml": PROJECT, [file]: content }),
  });
  expect([code, err]).toEqual([0, expect.stringMatching(warning)]);
});

test("--undo has no warning for a program that the bridged providers can run", async () => {
  const cwd = directoryWith({
    "Pulumi.yaml": PROJECT,
    "node_modules/@pulumi/nomad/package.json": '{ "version": "2.6.1" }',
    "node_modules/other/index.js": "nomad.VariableItem",
    "index.ts": `new nomad.Job("a", { jobspec: \`job "a" { namespace = "b" }\`, hcl2: { vars: { spec: "c" } } });
      new nomad.Variable("v", { namespace: "b" });
      consul.getService({ name: token.secretId });`,
  });
  expect((await steppe(["use", "--undo"], { cwd })).err).toBe("");
});

test("exit codes tell success, failure and a wrong command line apart", async () => {
  const cwd = directoryWith();
  expect(await steppe(["--version"], { cwd })).toMatchObject({
    code: 0,
    out: expect.stringContaining(manifest.version),
  });
  expect(await steppe(["use", "--help"], { cwd })).toMatchObject({ code: 0, out: expect.stringContaining("--undo") });
  expect(await steppe(["use"], { cwd })).toMatchObject({ code: 1, err: expect.stringContaining("no Pulumi.yaml") });
  for (const args of [[], ["used"], ["use", "vault"], ["use", "--redo"], ["import"]]) {
    expect(await steppe(args, { cwd })).toMatchObject({ code: 2, out: "" });
  }
  const project = directoryWith({ "Pulumi.yaml": PROJECT });
  mkdirSync(join(project, "empty"));
  const alone = await steppe(["use"], { cwd: project, home: join(project, "empty") });
  expect(alone).toMatchObject({ code: 1, err: expect.stringContaining("Keep Steppe's three executables together") });
});

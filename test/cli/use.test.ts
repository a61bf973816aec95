import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import manifest from "../../package.json" with { type: "json" };
import { run } from "../../scripts/run.ts";
import { installedIn, steppe, useDirectories } from "./command.ts";

const directoryWith = useDirectories();
const PROJECT = "name: shop\nruntime: nodejs\n";
const DEPENDS = { "package.json": '{ "devDependencies": { "pulumi-steppe": "https://example.invalid/steppe.tgz" } }' };
const read = (...path: string[]) => readFileSync(join(...path), "utf8");
const providersIn = (directory: string) => parse(read(directory, "Pulumi.yaml")).plugins?.providers;
const entriesFor = (path: string) => `plugins: # added by steppe use
  providers: # added by steppe use
    - name: nomad # added by steppe use
      path: ${path}
    - name: consul # added by steppe use
      path: ${path}
`;

test("use finds a parent directory's Pulumi.yml, and writes launchers that --undo takes away", async () => {
  const root = directoryWith({ "Pulumi.yml": PROJECT, "src/a.ts": "", ...DEPENDS });
  const { code, out } = await steppe(["use", "--json"], { cwd: join(root, "src") });
  expect([code, JSON.parse(out)]).toEqual([
    0,
    { file: join(root, "Pulumi.yml"), changed: true, providers: ["nomad", "consul"], path: "./.steppe", warnings: [] },
  ]);
  expect(read(root, "Pulumi.yml")).toBe(PROJECT + entriesFor("./.steppe"));
  for (const file of readdirSync(join(root, ".steppe"))) expect(read(root, ".steppe", file)).not.toContain(root);
  expect((await steppe(["use"], { cwd: root })).out).toContain("already uses Steppe");

  await steppe(["use", "--undo", "nomad"], { cwd: root });
  expect(readdirSync(join(root, ".steppe")).join()).not.toContain("nomad");
  expect((await steppe(["use", "--undo"], { cwd: root })).out).toContain("no longer uses Steppe for consul.");
  expect(readdirSync(root)).toEqual([".npmrc", "Pulumi.yml", "package.json", "src"]);
});

test.each([
  [{ "package.json": '{ "dependencies": { "@pulumi/consul": "^3" } }' }, [], ["consul"]],
  [{ "node_modules/@pulumi/nomad/package.json": '{ "version": "2.6.1" }' }, [], ["nomad"]],
  [{ "requirements.txt": "pulumi_nomad==2.6.1\n" }, [], ["nomad"]],
  [{ "a.py": "import pulumi_consul\n", "b.py": "# nomad: later\n" }, [], ["consul"]],
  [{ "src/main/java/com/acme/ops/infra/jobs/Web.java": "import com.pulumi.nomad.Job;" }, [], ["nomad"]],
  [{ "Main.yaml": "resources:\n  consul:\n    type: nomad:Job\n" }, [], ["nomad"]],
  [{ "a.py": "import pulumi_consul\n" }, ["nomad"], ["nomad"]],
  [{ "a.py": "import pulumi_consul\n" }, ["consul", "nomad"], ["nomad", "consul"]],
])("in a project with %j, use %j adds %j", async (files, args, expected) => {
  const cwd = directoryWith({ "Pulumi.yaml": PROJECT, ...files });
  await steppe(["use", ...args], { cwd });
  expect(providersIn(cwd).map(({ name }) => name)).toEqual(expected);
});

const python = (options: string) => ({
  "shop/Pulumi.yaml": `name: shop\nruntime:\n  name: python\n  options: ${options}\n`,
});
const npm = { "shop/Pulumi.yaml": PROJECT, "shop/package.json": DEPENDS["package.json"] };
const wheel = "pulumi-steppe @ https://example.invalid/steppe.whl";

test.each([
  ["npm", npm, "shop/node_modules/pulumi-steppe/dist/bin", "Run `npm install`"],
  [
    "a pnpm workspace",
    { "shop/Pulumi.yaml": PROJECT, ...DEPENDS, "pnpm-lock.yaml": "" },
    "node_modules/pulumi-steppe/dist/bin",
    "Run `pnpm install`",
  ],
  [
    "pip",
    { ...python(`{ virtualenv: "it's $HOME" }`), "shop/requirements.txt": wheel },
    "shop/it's $HOME/bin",
    "Run `pulumi install`",
  ],
  [
    "uv",
    { ...python("{}"), "uv.lock": "", "pyproject.toml": `project.dependencies = ["${wheel}"]` },
    ".venv/bin",
    "Run `pulumi install`",
  ],
  [
    "an active environment",
    { ...python("{}"), "shop/requirements.txt": wheel },
    "on-path",
    "activate the Python environment",
  ],
  ["an installation outside the project", { "shop/Pulumi.yaml": PROJECT }, "elsewhere", "Put `steppe` on PATH"],
])("a launcher starts the package of %s, or says how to install it", async (_, files, place, advice) => {
  const root = directoryWith(files);
  const env = { PULUMI_HOME: join(root, "home"), PATH: `${join(root, "on-path")}:/usr/bin:/bin` };
  await steppe(["use"], { cwd: join(root, "shop"), home: join(root, "elsewhere"), env });
  const launch = () => run(join(root, "shop/.steppe/pulumi-resource-nomad"), ["a b"], { env });
  await expect(launch()).rejects.toThrow(advice);

  mkdirSync(join(root, place), { recursive: true });
  const [file, role] = place.includes("node_modules")
    ? ["pulumi-resource-nomad", ""]
    : ["steppe", "pulumi-resource-nomad/"];
  writeFileSync(join(root, place, file), '#!/bin/sh\nprintf "%s/" "$@"\n', { mode: 0o755 });
  expect(await launch()).toBe(`${role}a b/`);
});

test.each([
  ["git+https://example.invalid/steppe.git", undefined, "allow-git=root\n"],
  ["github:acme/steppe#v1", "fund=false", "fund=false\nallow-git=root\n"],
  ["https://example.invalid/steppe.tgz", "; allow-remote=all\n", "; allow-remote=all\nallow-remote=root\n"],
  ["https://example.invalid/steppe.tgz", "allow-remote = none\n", "allow-remote = none\n"],
])("for npm 12, a dependency on %s turns the .npmrc %j into %j", async (spec, before, after) => {
  const cwd = directoryWith({
    "Pulumi.yaml": PROJECT,
    "package.json": JSON.stringify({ dependencies: { "pulumi-steppe": spec } }),
    ...(before && { ".npmrc": before }),
  });
  for (const _ of ["first", "second"]) {
    const { err } = await steppe(["use"], { cwd });
    expect([read(cwd, ".npmrc"), err.includes("npm 12 would refuse")]).toEqual([after, before === after]);
  }
});

test("use warns when a clone would have no Steppe", async () => {
  const { code, err } = await steppe(["use"], { cwd: directoryWith({ "Pulumi.yaml": PROJECT }) });
  expect([code, err]).toEqual([0, expect.stringMatching(/^warning: the project does not depend on pulumi-steppe/)]);
});

test.each([[["use"], ["use", "--undo"]], [["use", "--undo"]]])(
  "a project that 0.1.0 switched is restored byte for byte: %#",
  async (...commands) => {
    const cwd = directoryWith({
      "Pulumi.yaml": PROJECT + entriesFor("./node_modules/pulumi-steppe/dist/bin"),
      ...DEPENDS,
    });
    for (const args of commands) {
      expect(await steppe(args, { cwd })).toMatchObject({ code: 0, err: expect.not.stringContaining("entry") });
      expect(read(cwd, "Pulumi.yaml")).toBe(args.includes("--undo") ? PROJECT : PROJECT + entriesFor("./.steppe"));
    }
  },
);

test.each([
  ["nodejs", 1, /pulumi is not on PATH/],
  ["dotnet", 2, /--sdk serves nodejs, python, go, java, yaml/],
])("--sdk in a %s project changes nothing when it cannot make the SDKs", async (runtime, code, message) => {
  const text = `name: shop\nruntime: ${runtime}\n`;
  const cwd = directoryWith({ "Pulumi.yaml": text, ...DEPENDS });
  expect(await steppe(["use", "--sdk"], { cwd })).toMatchObject({ code, err: expect.stringMatching(message) });
  expect([read(cwd, "Pulumi.yaml"), existsSync(join(cwd, ".steppe"))]).toEqual([text, false]);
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
])("--undo warns of what needs Steppe in %s", async (file, content, warning) => {
  const { code, err } = await steppe(["use", "--undo"], {
    cwd: directoryWith({ "Pulumi.yaml": PROJECT, [file]: content }),
  });
  expect([code, err]).toEqual([0, expect.stringMatching(warning)]);
});

test("exit codes tell success, failure and a wrong command line apart", async () => {
  const cwd = directoryWith();
  expect(await steppe(["--version"], { cwd })).toMatchObject({
    code: 0,
    out: expect.stringContaining(manifest.version),
  });
  expect(await steppe(["use", "--help"], { cwd })).toMatchObject({ code: 0, out: expect.stringContaining("--undo") });
  expect(await steppe(["use"], { cwd })).toMatchObject({ code: 1, err: expect.stringContaining("no Pulumi.yaml") });
  for (const args of [[], ["used"], ["use", "vault"], ["use", "--redo"], ["use", "--sdk", "--undo"], ["import"]]) {
    expect(await steppe(args, { cwd })).toMatchObject({ code: 2, out: "" });
  }
});

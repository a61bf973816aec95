import { cpSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { buildExecutables } from "../../scripts/build/index.ts";
import { run } from "../../scripts/run.ts";
import type { Finding } from "../../src/cli/doctor/finding.ts";
import type { Environment } from "../../src/model/package.ts";
import { freePort, useConsul, useNomad } from "../support/agents.ts";
import { useStack } from "../support/pulumi.ts";
import { steppe, useDirectories } from "./command.ts";

const directoryWith = useDirectories();
const [nomad, consul, bin] = await Promise.all([useNomad({ client: false }), useConsul(), buildExecutables()]);
const project = await useStack({ nomad, consul, plugins: false });
writeFileSync(join(project.directory, "package.json"), '{ "devDependencies": { "pulumi-steppe": "0" } }');
cpSync(bin, join(project.directory, "node_modules/pulumi-steppe/dist/bin"), { recursive: true });
await steppe(["use"], { cwd: project.directory });
const PROJECT = "name: shop\nruntime: nodejs\n";

async function doctor(cwd: string, env: Environment, ...args: string[]) {
  const { code, out, err } = await steppe(["doctor", "--json", ...args], { cwd, env });
  expect(out + err).not.toMatch(new RegExp(`${nomad.token}|${consul.token}`));
  const checks: (Finding & { subject: string })[] = JSON.parse(out).checks;
  for (const { status, fix } of checks) expect(Boolean(fix)).toBe(status !== "ok");
  const lines = checks.map((each) => [`${each.subject} ${each.check}`, `${each.status}: ${each.detail} | ${each.fix}`]);
  return { code, ...Object.fromEntries(lines) };
}

const says = (pattern: string | RegExp) => expect.stringMatching(pattern);

test("a switched project passes, with the addresses and secret tokens of its selected stack", async () => {
  await project.cli("stack", "init", "other", "--no-select");
  expect(await doctor(project.directory, project.env)).toEqual({
    code: 0,
    "pulumi CLI": says(/^ok: v?3\./),
    "pulumi project": says(/^ok: .*Pulumi.yaml/),
    "pulumi clone": says(/^ok/),
    "nomad plugin": says(/^ok: Steppe 2\.100\.\d+ at .*pulumi-resource-nomad, from plugins in/),
    "nomad address": says(`^ok: ${nomad.address}, from stack .*dev`),
    "nomad TLS": says(/^ok: not used/),
    "nomad token": says(/^ok: "Bootstrap Token" \(management\), from stack .*dev/),
    "nomad version": says(/^ok: Nomad 1\.\d+\.\d+/),
    "nomad edition": says(/^ok: Community/),
    "consul plugin": says(/^ok: Steppe 3\.100\.\d+/),
    "consul address": says(`^ok: ${consul.address}, from stack .*dev`),
    "consul TLS": says(/^ok: not used/),
    "consul token": says(/^ok: .* \(management\), from stack .*dev/),
    "consul version": says(/^ok: Consul 1\.\d+\.\d+/),
    "consul edition": says(/^ok: Community/),
  });
});

test("the selected stack is Pulumi's, wherever Pulumi keeps its home", async () => {
  // As where HOME is not the account's home: Pulumi's differs from what this environment suggests.
  const { PULUMI_HOME, ...env } = project.env;
  const pulumi = `#!/bin/sh\nPULUMI_HOME='${PULUMI_HOME}' exec '${project.scratch}/bin/pulumi' "$@"\n`;
  const HOME = directoryWith({ pulumi });
  await project.cli("stack", "init", "second", "--no-select");
  expect(await doctor(project.directory, { ...env, HOME, PATH: HOME + delimiter + env.PATH }, "nomad")).toMatchObject({
    "nomad address": says(`^ok: ${nomad.address}, from stack dev;`),
  });
});

test("a stack with no configuration file can be named", async () => {
  await project.cli("stack", "init", "bare", "--no-select");
  rmSync(join(project.directory, "Pulumi.bare.yaml"));
  const env = { ...project.env, NOMAD_ADDR: nomad.address, NOMAD_TOKEN: nomad.token };
  expect(await doctor(project.directory, env, "nomad", "--stack", "bare")).toMatchObject({
    code: 0,
    "nomad token": says(/^ok: .*from NOMAD_TOKEN/),
  });
});

test("secrets that cannot be opened give way to the environment, with a warning", async () => {
  const env = { ...project.env, PULUMI_CONFIG_PASSPHRASE: "wrong", NOMAD_TOKEN: nomad.token };
  expect(await doctor(project.directory, env, "nomad")).toMatchObject({
    "nomad settings": says(/^warning: the secrets of stack .*dev could not be read.*passphrase/),
    "nomad token": says(/^ok: .*from NOMAD_TOKEN/),
  });
});

describe.each([
  ["nomad", nomad],
  ["consul", consul],
] as const)("%s", (name, agent) => {
  const cwd = directoryWith();
  const check = (...args: string[]) => doctor(cwd, {}, name, "--address", agent.address, ...args);

  test("an address of the command line's does not get the stack's token", async () => {
    const found = await doctor(project.directory, project.env, name, "--address", agent.address);
    expect(found).toMatchObject({ code: 1, [`${name} token`]: says(/^failed: ACLs are on and there is no token/) });
  });

  test("the other product's address fails", async () => {
    const found = await check("--address", (name === "nomad" ? consul : nomad).address);
    expect(found).toMatchObject({
      code: 1,
      [`${name} address`]: says(/^failed: .* is \w+, not \w+ \| Use the address/),
    });
  });

  test("an unknown token fails", async () => {
    const found = await check("--token", "0c1f3a52-7777-4d0e-9a55-5a1f2b3c4d5e");
    expect(found).toMatchObject({
      code: 1,
      [`${name} address`]: says(/^ok/),
      [`${name} token`]: says(/^failed: .*403/),
    });
  });

  test("a token with no rights is told apart, and so is one that is about to expire", async () => {
    const body = { Type: "client", Policies: ["none"], ExpirationTTL: "1h", Name: "weak" };
    const request = name === "nomad" ? body : { Description: "weak", ExpirationTTL: "1h" };
    const { SecretID } = await agent.api<{ SecretID: string }>("PUT", "/v1/acl/token", request);
    expect(await check("--token", SecretID)).toMatchObject({
      code: 0,
      [`${name} token`]: says(/^warning: "weak" \((none|no policies)\).*expires at/),
      [`${name} version`]: says(/^warning: the token may not ask/),
      [`${name} edition`]: says(/^ok: Community/),
    });
  });

  test("a closed port, TLS to a plain port and a missing CA file each fail with their fix", async () => {
    const [closed, plain, caFile] = await Promise.all([
      check("--address", `127.0.0.1:${await freePort()}`),
      check("--address", agent.address.replace("http", "https")),
      check("--address", agent.address.replace("http", "https"), "--set", "caFile=ca.pem"),
    ]);
    expect(closed).toMatchObject({
      code: 1,
      [`${name} address`]: says(/^failed: .*ECONNREFUSED.*\| Check the address/),
    });
    expect(plain).toMatchObject({ code: 1, [`${name} TLS`]: says(/^failed: .*does not speak TLS \| Use an http:/) });
    expect(caFile).toMatchObject({ code: 1, [`${name} TLS`]: says(/^failed: caFile cannot be read/) });
  });
});

test("a cluster with no ACLs needs no token", async () => {
  const [open, other] = await Promise.all([useNomad({ client: false, acl: "off" }), useConsul({ acl: "off" })]);
  expect(await doctor(directoryWith(), { NOMAD_ADDR: open.address, CONSUL_HTTP_ADDR: other.address })).toMatchObject({
    code: 0,
    "nomad token": says(/^ok: none is needed/),
    "consul token": says(/^ok: none is needed/),
  });
  await Promise.all([open.stop(), other.stop()]);
});

const bridged = (version: string) => `#!/bin/sh\necho v${version}\n`;
const slot = (version: string) => ({
  [`home/plugins/resource-nomad-v${version}/pulumi-resource-nomad`]: bridged(version),
});
const sdk = { "node_modules/@pulumi/nomad/package.json": '{ "version": "2.5.1" }' };
const entry = (rest: string) => ({
  "Pulumi.yaml": `${PROJECT}plugins:\n  providers:\n    - { name: nomad, ${rest} }\n`,
});

test.each([
  ["nothing installed", sdk, {}, /^failed: .*try to download nomad 2.5.1.*steppe use/],
  [
    "the cache slot of the SDK's version",
    { ...sdk, ...slot("2.5.1"), ...slot("2.100.0") },
    {},
    /^failed: not Steppe: nomad v2.5.1/,
  ],
  ["the newest cache slot", { ...slot("2.9.0"), ...slot("2.10.0") }, {}, /^failed: not Steppe: nomad v2.10.0/],
  [
    "no slot that is half installed",
    { ...sdk, ...slot("2.5.1"), "home/plugins/resource-nomad-v2.5.1.partial": "" },
    {},
    /try to download/,
  ],
  [
    "the SDK beside a program in another directory",
    { "Pulumi.yaml": `${PROJECT}main: app/\n`, "app/requirements.txt": "pulumi-nomad==2.4.0\n" },
    {},
    /try to download nomad 2.4.0/,
  ],
  [
    "the address in a hosted SDK",
    {
      "node_modules/@pulumi/nomad/package.json":
        '{ "version": "2.100.0", "pulumi": { "server": "https://a.invalid" } }',
    },
    {},
    /^ok: Pulumi will download Steppe 2.100.0 from https:/,
  ],
  ["PATH before the cache", slot("2.5.1"), { PATH: bin }, /^ok: Steppe .* from PATH/],
  ["no PATH when told so", slot("2.5.1"), { PATH: bin, PULUMI_IGNORE_AMBIENT_PLUGINS: "true" }, /plugin cache/],
  ["a local package", { "Pulumi.yaml": `${PROJECT}packages:\n  nomad: ${bin}\n` }, {}, /^ok: .* from packages in/],
  ["no entry of another version", { ...sdk, ...entry(`path: ${bin}, version: 2.100.0`) }, {}, /try to download/],
  ["an entry that leads nowhere", entry("path: gone"), { PATH: bin }, /^failed: .*gone, which has no pulumi-resource/],
  ["a process to attach to", entry(`path: ${bin}`), { PULUMI_DEBUG_PROVIDERS: "nomad:1" }, /^warning: Pulumi attaches/],
])("the plugin check follows Pulumi to %s", async (_, files, variables: Environment, expected) => {
  const cwd = directoryWith({ "Pulumi.yaml": PROJECT, ...files });
  const env = { ...variables, PATH: [variables.PATH, join(project.scratch, "bin")].join(delimiter) };
  const found = await doctor(cwd, { ...env, PULUMI_HOME: join(cwd, "home"), NOMAD_ADDR: nomad.address }, "nomad");
  expect(found["nomad plugin"]).toMatch(expected);
});

test("the plugin check does not count what npx adds to PATH", async () => {
  const cwd = directoryWith({ "Pulumi.yaml": PROJECT, ...sdk });
  const added = join(cwd, "node_modules", ".bin");
  symlinkSync(bin, added);
  const PATH = [added, dirname(process.execPath)].join(delimiter);
  const env = { PATH, PULUMI_HOME: join(cwd, "home"), NOMAD_ADDR: nomad.address };
  const pluginWith = async (more: Environment) => (await doctor(cwd, { ...env, ...more }, "nomad"))["nomad plugin"];
  expect(await pluginWith({})).toMatch(/^ok: Steppe .* from PATH/);
  expect(await pluginWith({ npm_config_user_agent: "npm/11" })).toMatch(/^failed: .*try to download.*steppe use/);
});

test("a provider that the project does not use is no cause of a failure", async () => {
  const cwd = directoryWith({ "Pulumi.yaml": PROJECT });
  expect(await doctor(cwd, { NOMAD_ADDR: nomad.address, NOMAD_TOKEN: nomad.token })).toMatchObject({
    code: 0,
    "nomad plugin": says(/^warning: none is installed/),
  });
});

test("the report for people puts each fix under its failure", async () => {
  const { out } = await steppe(["doctor", "nomad"], { cwd: directoryWith(), env: { NOMAD_ADDR: nomad.address } });
  expect(out).toMatch(/\nnomad\n.*\n {2}failed +token +ACLs are on.*\n +Fix: Set nomad:secretId or NOMAD_TOKEN/s);
});

test.for([
  [{}, true],
  [{ NO_COLOR: "1" }, false],
] as const)("on a terminal with %j, colour is %s", async ([variables, hasColour]) => {
  const onTerminal = "import pty, sys; pty.spawn(sys.argv[1:])";
  const env = { PATH: process.env.PATH, TERM: "xterm-256color", PULUMI_HOME: project.env.PULUMI_HOME, ...variables };
  const out = await run("python3", ["-c", onTerminal, join(bin, "steppe"), "doctor"], { cwd: directoryWith(), env });
  expect(out).toContain(hasColour ? "\x1b[33mwarning" : "  warning");
  expect(out.includes("\x1b")).toBe(hasColour);
});

test("a misspelt setting or stack is a wrong command line", async () => {
  const cwd = directoryWith({ "Pulumi.yaml": PROJECT });
  const misspelt = await steppe(["doctor", "nomad", "--set", "cafile=a"], { cwd });
  expect(misspelt).toMatchObject({ code: 2, err: says(/did you mean caFile/) });
  expect(await steppe(["doctor", "--stack", "prod"], { cwd })).toMatchObject({
    code: 2,
    err: says(/stack prod has no/),
  });
});

/** A release on a loopback server, and teams that adopt it by each route. */

import { createHash } from "node:crypto";
import { once } from "node:events";
import { createReadStream, existsSync, statSync } from "node:fs";
import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, join } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { parseDocument } from "yaml";
import { version } from "../../package.json" with { type: "json" };
import { thisPlatform } from "../../scripts/build/standalone.ts";
import { root } from "../../scripts/paths.ts";
import type { Project } from "../../scripts/pulumi/project.ts";
import { pythonWith } from "../../scripts/python.ts";
import { buildRelease } from "../../scripts/release/index.ts";
import { run } from "../../scripts/run.ts";
import { languageHosts } from "../../scripts/sdk/hosts.ts";
import { findTool } from "../../scripts/tools/index.ts";
import { wheelTools } from "../../scripts/tools/versions.ts";
import { packages } from "../../src/cli/packages.ts";
import { platforms } from "../../src/cli/platforms.ts";
import { sitePackagesOf } from "../../src/cli/toolchain.ts";
import { blocksOf } from "../docs/pages.ts";
import { useConsul, useNomad } from "../support/agents.ts";
import { ifFull, isFull } from "../support/full.ts";
import { openExampleIn } from "../support/languages.ts";
import { openStack, type StackOptions } from "../support/pulumi.ts";
import { adoptPython, interpreter, publishedSdk } from "../support/python.ts";
import { git } from "./git.ts";
import { cloneForTeammate } from "./teammate.ts";

const scratch = await mkdtemp(join(tmpdir(), "steppe-release-"));
const release = join(scratch, "release");
const requests: string[] = [];
const site = createServer(({ url }, response) => {
  requests.push(url);
  const file = join(release, basename(url));
  if (!existsSync(file)) return void response.writeHead(404).end();
  createReadStream(file).pipe(response.setHeader("Content-Length", statSync(file).size));
}).listen(0, "127.0.0.1");
await once(site, "listening");
afterAll(async () => {
  site.close();
  await rm(scratch, { recursive: true });
});
const origin = `http://127.0.0.1:${site.address().port}`;
const url = `${origin}/download/v${version}`;

// Most of a release's time goes into compression.
vi.stubEnv("GZIP", "-1");
const [nomad, consul] = await Promise.all([
  useNomad({ client: false }),
  useConsul(),
  buildRelease({ url: `${url}/` }, release),
]);

const wheel = `pulumi_steppe-${version}-py3-none-${platforms.find(({ name }) => name === thisPlatform).wheelTag}.whl`;
const smallWheel = `pulumi_steppe-${version}-py3-none-any.whl`;
const sdkWheel = (name: string) => `pulumi_${name}-${packages[name].version}-py3-none-any.whl`;
const pluginArchive = (name: string) => `pulumi-resource-${name}-v${packages[name].version}-${thisPlatform}.tar.gz`;
const fileIn = (archive: string, member: string) => run("tar", ["-xzOf", join(release, archive), member]);

test("the release holds every file, each with its checksum", async () => {
  const ofProviders = Object.values(packages).flatMap(({ name, version }) => [
    `${name}-schema.json`,
    `pulumi-${name}-${version}.tgz`,
    sdkWheel(name),
    pluginArchive(name),
  ]);
  const files = [
    `pulumi-steppe-${version}.tgz`,
    wheel,
    smallWheel,
    `steppe-v${version}-${thisPlatform}.tar.gz`,
    ...ofProviders,
  ].sort();
  expect((await readdir(release)).sort()).toEqual(["SHA256SUMS", ...files]);
  const sums = files.map(
    async (file) =>
      `${createHash("sha256")
        .update(await readFile(join(release, file)))
        .digest("hex")}  ${file}\n`,
  );
  expect(await readFile(join(release, "SHA256SUMS"), "utf8")).toBe((await Promise.all(sums)).join(""));
});

test("the schemas and the npm SDKs name the release's address", async () => {
  for (const { name, version: sdkVersion } of Object.values(packages)) {
    const schema = await fileIn(`pulumi-steppe-${version}.tgz`, `package/dist/schema/${name}.json`);
    expect(JSON.parse(schema).pluginDownloadURL).toBe(url);
    expect(await readFile(join(release, `${name}-schema.json`), "utf8")).toBe(schema);
    const sdk = `pulumi-${name}-${sdkVersion}.tgz`;
    expect(JSON.parse(await fileIn(sdk, "package/package.json")).pulumi).toMatchObject({ resource: true, server: url });
    expect(await fileIn(sdk, "package/utilities.js")).toContain(url);
  }
});

const installsCommand = blocksOf("install", "sh").find((block) => block.includes("tar -xzf"));
await run("sh", ["-ec", installsCommand], { cwd: release, env: { ...process.env, HOME: scratch } });
const steppe = join(scratch, ".local", "bin", "steppe");

test("the guide's command installs the standalone executable", async () => {
  expect(await run(steppe, ["pulumi-resource-nomad", "--version"])).toBe(`${packages.nomad.version}\n`);
});

const DOWNLOADS = {
  PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "false",
  // A download from Pulumi's own site comes here, and finds nothing.
  PULUMI_PLUGIN_DOWNLOAD_URL_OVERRIDES: `^(https|github)://=${origin}/elsewhere`,
};

test.for(["yaml", ...ifFull("go", "java")] as const)(
  "hosted: a clone of a %s project downloads the plugin",
  { timeout: 900_000 },
  async (language, context) => {
    const config = { source: { value: join(root, "examples", "packs", "greeter") } };
    const project = await openExampleIn(language, context, {
      nomad,
      config: language === "yaml" ? {} : config,
      env: DOWNLOADS,
      hasSteppe: false,
    });
    expect(await project.exec(steppe, "use", "--sdk")).toContain(`download the plugins from ${url}`);
    const clone = await cloneForTeammate(project);
    expect(await clone.exec(steppe, "doctor", "nomad")).toMatch(/ok +clone .* only `pulumi install`.*will download/s);
    await clone.cli("install");
    expect(await clone.cli("preview")).toContain('Plan for job "greeter"');
    expect(await clone.exec(steppe, "doctor", "nomad")).toMatch(/ok +plugin +Steppe .* the plugin cache/);
  },
);

test.for([["pulumi-steppe", "--allow-remote"], ...ifFull(["@pulumi/nomad", "pulumi-nomad-"])])(
  "npm 12 installs %s from the release's address as the guide says, and so does a clone",
  { timeout: 600_000 },
  async ([name, mark]) => {
    const project = await openStack({
      nomad,
      consul,
      plugins: false,
      path: [dirname(await findTool("npm"))],
      env: { RELEASE: url },
    });
    onTestFinished(project.stop);
    await writeFile(join(project.directory, "package.json"), "{}");
    await writeFile(join(project.directory, ".gitignore"), "node_modules/\n");
    const commands = blocksOf("install", "sh").find((block) => block.includes(mark));
    await project.exec("sh", "-ec", commands.replace(" --sdk", ""));

    const clone = await cloneForTeammate(project);
    await clone.exec("npm", "ci");
    expect(existsSync(join(clone.directory, "node_modules", name))).toBe(true);
    expect(await clone.exec(steppe, "doctor")).toMatch(/ok +clone/);

    // As a project that was set up under npm 11.
    await rm(join(clone.directory, ".npmrc"));
    await expect(clone.exec("npm", "ci")).rejects.toThrow("EALLOWREMOTE");
    await expect(clone.exec(steppe, "doctor")).rejects.toThrow(/failed +clone +npm 12 would refuse/);
  },
);

test.each([
  [{ url: "example.com/steppe" }, /takes an https/],
  [{ url: "https://me:secret@example.com" }, /cannot hold credentials/],
  [{ url: "https://example.com/?v=1" }, /cannot hold \?/],
  [{ platform: ["plan9"] }, /--platform takes all, or any of linux-amd64/],
])("a release with %j is refused", async (options, message) => {
  await expect(buildRelease(options, release)).rejects.toThrow(message);
});

const PUBLISHED = ["pulumi-nomad==2.6.1", "pulumi-consul==3.15.2"];
const published = await Promise.all(PUBLISHED.map(publishedSdk));
const toolPackages = [await pythonWith(wheelTools), await interpreter()].flatMap((python) =>
  sitePackagesOf(dirname(dirname(python))),
);

const programOf = (name: string) => `import pulumi_consul as consul
import pulumi_nomad as nomad

nomad.Job("job", jobspec="""job "${name}" {
  group "group" {
    task "task" {
      driver = "raw_exec"
      config { command = "true" }
    }
  }
}""")
consul.KeyPrefix("keys", path_prefix="${name}/", subkeys={"key": "value"})
`;

/** A project on the published SDKs, on a machine where Node.js does not run. */
async function openTeamProject(name: string, options: StackOptions) {
  const env = {
    ...DOWNLOADS,
    // pip finds Pulumi's own package and the build tools on the path, which saves minutes. The last one reads backwards.
    PYTHONPATH: toolPackages.join(delimiter),
    PIP_NO_INDEX: "1",
    PIP_COMPILE: "0",
    PIP_NO_BUILD_ISOLATION: "0",
  };
  const project = await openStack({ nomad, consul, env, path: [await languageHosts()], ...options });
  onTestFinished(project.stop);
  await writeFile(join(scratch, `${name}.py`), programOf(name));
  await writeFile(join(project.directory, ".gitignore"), "*.pyc\nvenv/\n");
  await writeFile(join(project.directory, "requirements.txt"), `${PUBLISHED.join("\n")}\n`);
  const withPublished = await adoptPython(project, published, join(scratch, `${name}.py`));
  return { project, withPublished };
}

async function useVirtualenv({ directory, scratch }: Project) {
  const settings = parseDocument(await readFile(join(directory, "Pulumi.yaml"), "utf8"));
  settings.set("runtime", { name: "python", options: { virtualenv: "venv" } });
  settings.deleteIn(["plugins", "providers"]);
  await writeFile(join(directory, "Pulumi.yaml"), String(settings));
  await rm(join(scratch, "bin", "node"));
  await writeFile(join(scratch, "bin", "node"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
}

/** The stack moves to Steppe's SDKs with no change, and is refreshed. */
async function expectTakeover({ cli }: Project) {
  await cli("install");
  await cli("up", "--yes", "--skip-preview", "--expect-no-changes");
  expect(await cli("stack", "export")).toContain(`default_${packages.nomad.version.replaceAll(".", "_")}`);
  await cli("refresh", "--yes", "--skip-preview", "--expect-no-changes");
}

async function expectDestroy({ cli }: Project, name: string) {
  expect(await nomad.api("GET", `/v1/job/${name}`)).toMatchObject({ Stop: false, Version: 0 });
  await cli("destroy", "--yes", "--skip-preview");
  expect(await nomad.api("GET", `/v1/job/${name}`)).toMatchObject({ Stop: true });
  expect((await consul.fetch("GET", `/v1/kv/${name}/key`)).status).toBe(404);
}

test("hosted: a team changes only its requirements", { timeout: 600_000 }, async () => {
  const { project, withPublished } = await openTeamProject("hosted", {});
  await withPublished("up", "--yes", "--skip-preview");

  await useVirtualenv(project);
  const requirements = ["nomad", "consul"].map((name) => `pulumi-${name} @ ${url}/${sdkWheel(name)}\n`);
  await writeFile(join(project.directory, "requirements.txt"), requirements.join(""));
  const clone = await cloneForTeammate(project);
  await expectTakeover(clone);
  const served = JSON.parse(
    await clone.cli(
      "package",
      "get-schema",
      join(clone.env.PULUMI_HOME, "plugins", `resource-nomad-v${packages.nomad.version}`, "pulumi-resource-nomad"),
    ),
  );
  expect(served.pluginDownloadURL).toBe(url);

  // The state names the address too, so a destroy needs no `pulumi install`.
  await rm(clone.env.PULUMI_HOME, { recursive: true });
  requests.length = 0;
  await expectDestroy(clone, "hosted");
  expect(requests.sort()).toEqual(["consul", "nomad"].map((name) => `/download/v${version}/${pluginArchive(name)}`));
});

/** A committed Python project that has installed the small wheel from its path, and a teammate's clone of it. */
async function cloneWithSmallWheel(extra: string) {
  const project = await openStack({ nomad, consul, plugins: false, env: { PIP_COMPILE: "0" } });
  onTestFinished(project.stop);
  const settings = "name: steppe\nruntime: { name: python, options: { virtualenv: venv } }\n";
  await writeFile(join(project.directory, "Pulumi.yaml"), settings);
  await writeFile(join(project.directory, ".gitignore"), "venv/\n");
  const install = async ({ exec }: Project, ...args: string[]) => {
    await exec(await interpreter(), "-m", "venv", "--without-pip", "venv");
    await exec(await interpreter(), "-m", "pip", "--python", "venv/bin/python", "install", "-q", ...args);
  };
  await install(project, join(release, smallWheel) + extra);
  await project.exec("venv/bin/steppe", "use");
  const clone = await cloneForTeammate(project);
  await install(clone, "-r", "requirements.txt");
  return clone;
}

const pluginVersion = ({ exec }: Project, ...variables: string[]) =>
  exec("env", ...variables, "venv/bin/steppe", "pulumi-resource-nomad", "--version");

test("the small wheel runs from a clone, on the Node.js on PATH", { timeout: 600_000 }, async () => {
  const clone = await cloneWithSmallWheel("");
  expect(await clone.exec("venv/bin/steppe", "doctor")).toMatch(/ok +clone.*ok +plugin +Steppe 2/s);
  expect(await git(clone.directory, "ls-files", "vendor")).toBe(`vendor/${smallWheel}\n`);
  expect(statSync(join(release, smallWheel)).size).toBeLessThan(10e6);
  await expect(pluginVersion(clone, "PATH=/none")).rejects.toThrow(/needs Node.js 22 .* add \[node\]/);
});

test.runIf(isFull)("the small wheel's extra brings Node.js to a clone", { timeout: 600_000 }, async () => {
  expect(await pluginVersion(await cloneWithSmallWheel("[node]"), "PATH=/none")).toBe(`${packages.nomad.version}\n`);
});

test.runIf(isFull)(
  "carried: a team installs the large wheel, runs steppe use and commits",
  { timeout: 600_000 },
  async () => {
    const { project } = await openTeamProject("carried", { plugins: false });
    await useVirtualenv(project);
    const path = `PYTHONPATH=${[...published, ...toolPackages].join(delimiter)}`;
    const withPublished = (...args: string[]) => project.exec("env", path, "pulumi", "--non-interactive", ...args);
    await withPublished("install", "--no-plugins");
    await project.exec("venv/bin/pip", "install", `${url}/${wheel}`);
    await project.exec("venv/bin/steppe", "use");
    await withPublished("up", "--yes", "--skip-preview");
    await project.exec("venv/bin/steppe", "use", "--sdk");

    const clone = await cloneForTeammate(project);
    requests.length = 0;
    await expectTakeover(clone);
    expect(await clone.exec("venv/bin/steppe", "doctor")).toMatch(/ok +clone/);
    await expectDestroy(clone, "carried");
    expect(
      requests.filter((path) => !path.endsWith(wheel)),
      "downloads",
    ).toEqual([]);
  },
);

import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { afterAll, afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { root } from "../../scripts/paths.ts";
import { run } from "../../scripts/run.ts";
import { findTool, installedTool, oldVersions, versions } from "../../scripts/tools/index.ts";
import { onPath } from "../../src/cli/files.ts";

/** A stand-in for the makers' download sites, which serves files by their names. */
const files = new Map<string, string | Buffer>();
const requests: string[] = [];
const site = createServer(({ url = "" }, response) => {
  requests.push(url);
  const file = files.get(basename(url));
  response.writeHead(file ? 200 : 404).end(file);
}).listen(0, "127.0.0.1");
await once(site, "listening");
afterAll(() => void site.close());

const realEnv = { ...process.env };
const basics = "sh sed grep dirname uname tr mkdir rm tar gzip unzip curl sha256sum shasum".split(" ");
const basicPaths = basics.flatMap((name) => onPath(name) ?? []);
let scratch: string;

// A machine with an empty cache, and with no Node.js, conda or Go.
beforeEach(async () => {
  scratch = await mkdtemp(join(tmpdir(), "steppe-tools-"));
  await mkdir(join(scratch, "bin"));
  for (const path of basicPaths) await symlink(path, join(scratch, "bin", basename(path)));
  vi.stubEnv("PATH", join(scratch, "bin"));
  vi.stubEnv("XDG_CACHE_HOME", scratch);
  vi.stubEnv("STEPPE_RELEASE_MIRROR", `http://127.0.0.1:${(site.address() as AddressInfo).port}`);
  vi.stubEnv("STEPPE_PINNED_TOOLS", "");
  vi.stubEnv("no_proxy", "127.0.0.1");
  files.clear();
  requests.length = 0;
});

afterEach(async () => {
  vi.unstubAllEnvs();
  await rm(scratch, { recursive: true });
});

async function writeTool(path: string, version: string) {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, `#!/bin/sh\necho v${version}\n`, { mode: 0o755 });
}

async function publish(archive: string, checksums: string, member: string, version: string) {
  const cwd = join(scratch, "release");
  await writeTool(join(cwd, member), version);
  if (archive.endsWith(".zip")) await run("python3", ["-m", "zipfile", "-c", archive, member], { cwd, env: realEnv });
  else await run("tar", ["-czf", archive, member], { cwd });
  const bytes = await readFile(join(cwd, archive));
  const sum = createHash("sha256").update(bytes).digest("hex");
  files.set(archive, bytes).set(checksums, `${"0".repeat(64)}  other.zip\n${sum}  ${archive}\n`);
}

const nodePlatform = `${process.platform}-${process.arch}`;
const goPlatform = nodePlatform.replace("-", "_").replace("x64", "amd64");
const nomadArchive = `nomad_${versions.nomad}_${goPlatform}.zip`;
const publishNomad = () => publish(nomadArchive, `nomad_${versions.nomad}_SHA256SUMS`, "nomad", versions.nomad);

describe("a tool", () => {
  test("is taken from PATH when its version is the pinned one", async () => {
    await writeTool(join(scratch, "bin", "nomad"), versions.nomad);
    expect(await findTool("nomad")).toBe(join(scratch, "bin", "nomad"));
    expect(requests).toEqual([]);
  });

  test.each([
    ["nomad", "1.10.0", true],
    ["nomad", "2.0.1", true],
    ["nomad", "1.9.7", false],
    ["nomad", "1.11.3+ent", false],
    ["consul", "1.22.0", true],
    ["consul", "1.7.3", false],
    ["pulumi", "3.300.0", true],
    ["pulumi", "3.125.0", false],
    ["pulumi", "4.0.0", false],
  ] as const)("on PATH, %s %s is fit: %s", async (name, version, isFit) => {
    await writeTool(join(scratch, "bin", name), version);
    expect(await installedTool(name)).toBe(isFit ? join(scratch, "bin", name) : undefined);
  });

  test("on PATH stands in for no old release, nor for any under STEPPE_PINNED_TOOLS", async () => {
    await writeTool(join(scratch, "bin", "nomad"), "1.10.0");
    expect(await installedTool("nomad", oldVersions.nomad)).toBeUndefined();
    vi.stubEnv("STEPPE_PINNED_TOOLS", "1");
    expect(await installedTool("nomad")).toBeUndefined();
  });

  test("is built with Go only when its archive cannot be had", async () => {
    const go = '#!/bin/sh\nwhile [ "$1" != -o ]; do shift; done\nmkdir -p "$(dirname "$2")" && echo built >"$2"\n';
    await writeFile(join(scratch, "bin", "go"), go, { mode: 0o755 });
    expect(await readFile(await findTool("consul"), "utf8")).toBe("built\n");

    await rm(join(scratch, "steppe"), { recursive: true });
    const { consul } = versions;
    await publish(`consul_${consul}_${goPlatform}.zip`, `consul_${consul}_SHA256SUMS`, "consul", consul);
    expect(await run(await findTool("consul"), [])).toBe(`v${consul}\n`);
  });

  test("is not held up by a lock that an earlier process with this one's ID left", async () => {
    await publishNomad();
    await mkdir(join(scratch, "steppe"));
    await writeFile(join(scratch, "steppe", `nomad-${versions.nomad}.lock`), String(process.pid));
    expect(await run(await findTool("nomad"), [])).toBe(`v${versions.nomad}\n`);
  });

  test("is downloaded once, however many ask, when PATH has another version", async () => {
    await writeTool(join(scratch, "bin", "nomad"), "0.9.0");
    await publishNomad();
    const [path] = await Promise.all([findTool("nomad"), findTool("nomad"), findTool("nomad")]);
    expect(await run(path, [])).toBe(`v${versions.nomad}\n`);
    expect(await findTool("nomad")).toBe(path);
    const base = `/nomad/${versions.nomad}`;
    expect(requests).toEqual([`${base}/nomad_${versions.nomad}_SHA256SUMS`, `${base}/${nomadArchive}`]);
  });

  test("is unwrapped from its archive's directory", async () => {
    const { pulumi } = versions;
    await publish(
      `pulumi-v${pulumi}-${nodePlatform}.tar.gz`,
      `pulumi-${pulumi}-checksums.txt`,
      "pulumi/pulumi",
      pulumi,
    );
    expect(await run(await findTool("pulumi"), [])).toBe(`v${pulumi}\n`);
  });

  test("is refused, and not cached, when its archive fails the checksum", async () => {
    await publishNomad();
    files.set(nomadArchive, "cut short");
    await expect(findTool("nomad")).rejects.toThrow(`${nomadArchive} does not match its published checksum`);
    expect(await readdir(join(scratch, "steppe"))).toEqual([]);
  });

  test("that cannot be had is reported with each way that was tried", async () => {
    await expect(findTool("consul")).rejects.toThrow(/Could not get consul.*answered 404.*go is not on PATH/s);
  });

  test.each([
    ["pulumi", "pulumi", "github.com/pulumi/pulumi/pkg/v3"],
    ["consul", "consul", "github.com/hashicorp/consul"],
    ["pulumi-language-yaml", "languages", "github.com/pulumi/pulumi-yaml"],
    ["pulumi-language-java", "languages", "github.com/pulumi/pulumi-java"],
  ] as const)("has one version in versions.ts and in go.mod: %s", async (name, directory, module) => {
    const lines = (await readFile(join(root, "tools", directory, "go.mod"), "utf8")).split(/\n| \/\//);
    expect(lines.map((line) => line.trim())).toContain(`${module} v${versions[name]}`);
  });
});

describe("Node.js", () => {
  const version = `${versions.node}.1.0`;
  const archive = `node-v${version}-${nodePlatform}.tar.gz`;
  const findNode = async () => (await run("sh", [join(root, "scripts", "tools", "node.sh")])).trim();
  beforeEach(() => publish(archive, "SHASUMS256.txt", "node/bin/node", version));

  test("is downloaded once when PATH has an old one", async () => {
    await writeTool(join(scratch, "bin", "node"), "20.19.0");
    const bin = await findNode();
    expect(await run(join(bin, "node"), [])).toBe(`v${version}\n`);
    expect(await findNode()).toBe(bin);
    expect(requests).toHaveLength(2);
  });

  test("is refused, and not cached, when its archive fails the checksum", async () => {
    files.set(archive, "cut short");
    await expect(findNode()).rejects.toThrow(/does not match its published checksum.*Could not get Node.js/s);
    expect(existsSync(join(scratch, "steppe", `node-${versions.node}`))).toBe(false);
  });
});

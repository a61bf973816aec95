import { join } from "node:path";
import { expect, test } from "vitest";
import { checkClone } from "../../src/cli/doctor/clone.ts";
import { findProject } from "../../src/cli/project.ts";
import { commitAll, git } from "../install/git.ts";
import { steppe, useDirectories } from "./command.ts";

const directoryWith = useDirectories();
const NODE = "name: shop\nruntime: nodejs\n";
const PYTHON = "name: shop\nruntime: { name: python, options: { virtualenv: venv } }\n";
const env = { PATH: process.env.PATH };

const depending = (dependencies: object) => ({ "package.json": JSON.stringify({ dependencies }) });
const carried = depending({ "pulumi-steppe": "git+https://example.invalid/steppe.git" });
const entry = (path: string) => ({ "Pulumi.yaml": `${NODE}plugins:\n  providers: [{ name: nomad, path: ${path} }]\n` });
const sdk = (pulumi: object) => ({
  "node_modules/@pulumi/nomad/package.json": JSON.stringify({ version: "2.100.0", pulumi }),
});

async function verdict(cwd: string): Promise<string> {
  const findings = await checkClone(findProject(cwd), ["nomad"], { cwd, env });
  return findings.map(({ status, detail, fix }) => `${status}: ${detail} | ${fix}`).join("\n");
}

/** A committed project in a directory of a repository. */
async function committed(files: Record<string, string>, isSwitched = true) {
  const inShop = Object.entries({ "Pulumi.yaml": NODE, ...files }).map(([name, text]) => [`shop/${name}`, text]);
  const root = directoryWith({ ".gitignore": "node_modules/\nvenv/\n", ...Object.fromEntries(inShop) });
  const cwd = join(root, "shop");
  if (isSwitched) await steppe(["use", "nomad"], { cwd });
  await commitAll(root);
  return cwd;
}

test.each([
  ["a package from a git URL", carried, /^ok/],
  [
    "a tarball elsewhere in the repository",
    { ...depending({ "pulumi-steppe": "file:../s.tgz" }), "../s.tgz": "" },
    /^ok/,
  ],
  ["no package", {}, /^failed: the project does not depend on pulumi-steppe/],
  [
    "no package, in Go",
    { "Pulumi.yaml": "name: shop\nruntime: go\n" },
    /^ok: .* `steppe` on PATH, and `pulumi install`/,
  ],
  [
    "npm's package, in YAML",
    { ...carried, "Pulumi.yaml": "name: shop\nruntime: yaml\n" },
    /^ok: .* only `npm install`/,
  ],
  ["an ignored .npmrc", { ...carried, ".gitignore": ".npmrc" }, /^failed: npm 12 .* Git ignores .npmrc/],
  ["pnpm, which has no such rule", { ...carried, "pnpm-lock.yaml": "", ".npmrc": "allow-git=none" }, /^ok/],
  [
    "a wheel of 11 MB",
    {
      "Pulumi.yaml": PYTHON,
      "requirements.txt": "./pulumi_steppe-1-any.whl[node]",
      "pulumi_steppe-1-any.whl": "0".repeat(11e6),
    },
    /^warning: .* over 10 MB/,
  ],
  [
    "a checkout of this machine's",
    depending({ "pulumi-steppe": "git+file:///srv/steppe#abc" }),
    /names \/srv\/steppe, a path of this machine/,
  ],
  [
    "a tarball outside",
    depending({ "pulumi-steppe": "file:../../s.tgz" }),
    /^failed: package.json .* outside the repository/,
  ],
  [
    "an ignored tarball",
    { ...depending({ "pulumi-steppe": "file:s.tgz" }), "s.tgz": "", ".gitignore": "*.tgz" },
    /^failed: .* Git ignores/,
  ],
  ["ignored launchers", { ...carried, ".gitignore": ".*" }, /^failed: Pulumi.yaml names .steppe.* Git ignores/],
  [
    "one platform's wheel",
    { "Pulumi.yaml": PYTHON, "requirements.txt": "pulumi-steppe @ https://example.invalid/a-win_amd64.whl" },
    /^warning: .* only on windows-amd64/,
  ],
  [
    "uv's source outside",
    { "Pulumi.yaml": PYTHON, "uv.lock": "", "pyproject.toml": 'tool.uv.sources.pulumi-steppe.path = "../../a.whl"' },
    /^failed: pyproject.toml .* outside/,
  ],
  [
    "an SDK from a checkout",
    depending({ "pulumi-steppe": "1", "@pulumi/nomad": "file:../../sdk" }),
    /^failed: .* outside .*steppe use --sdk/,
  ],
  [
    "an SDK that asks for a download",
    { ...carried, ...sdk({ resource: true }) },
    /^failed: `pulumi install` cannot download nomad 2.100.0/,
  ],
  [
    "an SDK that is not listed",
    { ...carried, ...sdk({ resource: false }) },
    /^failed: .* not among the project's dependencies/,
  ],
  [
    "a version under packages",
    { ...carried, "Pulumi.yaml": `${NODE}packages:\n  nomad: nomad@2.100.0\n` },
    /^failed: .*Remove packages.nomad/,
  ],
  ["a hidden entry that a clone lacks", { ...carried, ...entry("/opt/old") }, /^failed: .*Remove that entry/],
])("a switched project with %s", async (_, files, expected) => {
  expect(await verdict(await committed(files))).toMatch(expected);
});

test.each([
  [
    "a hosted SDK",
    {
      ...depending({ "@pulumi/nomad": "https://example.invalid/n.tgz" }),
      ...sdk({ server: "https://example.invalid" }),
      ".npmrc": "allow-remote=root\n",
    },
    /^ok/,
  ],
  [
    "a hosted SDK that npm 11 installed",
    {
      ...depending({ "@pulumi/nomad": "https://example.invalid/n.tgz" }),
      ...sdk({ server: "https://example.invalid" }),
    },
    /^failed: npm 12 would refuse to install @pulumi\/nomad: .npmrc lacks allow-remote=root/,
  ],
  [
    "the entry of 0.1.0",
    { ...carried, ...entry("./node_modules/pulumi-steppe/dist/bin") },
    /^failed: .* a clone lacks \| Run `steppe use`/,
  ],
  [
    "a hosted SDK that is not installed yet",
    depending({ "@pulumi/nomad": "https://example.invalid/n.tgz" }),
    /^warning: .*pulumi install/,
  ],
  ["a plugin from PATH or the cache", carried, /^failed: nothing in the project says where/],
])("a project with %s", async (_, files, expected) => {
  expect(await verdict(await committed(files, false))).toMatch(expected);
});

test("launchers may await their commit, but must not be left out of it, nor lose their mode", async () => {
  const cwd = await committed(carried, false);
  await steppe(["use", "nomad"], { cwd });
  expect(await verdict(cwd)).toMatch(/^ok/);

  await git(cwd, "add", ".npmrc");
  await git(cwd, "commit", "-qam", "Only what was tracked");
  expect(await verdict(cwd)).toMatch(/^failed: .* not committed \| Run `git add .steppe/);
  const { code, out } = await steppe(["doctor"], { cwd, env });
  expect([code, out]).toEqual([1, expect.stringMatching(/failed +clone/)]);

  await git(cwd, "add", "--chmod=-x", ".steppe");
  expect(await verdict(cwd)).toMatch(/^failed: .*git update-index --chmod=\+x/);
});

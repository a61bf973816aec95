import { cp, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, expect, test } from "vitest";
import { root } from "../../scripts/paths.ts";
import { run } from "../../scripts/run.ts";
import { useConsul, useNomad } from "../support/agents.ts";
import { declareResource, openStack } from "../support/pulumi.ts";

const [nomad, consul] = await Promise.all([useNomad({ client: false }), useConsul()]);
const scratch = await mkdtemp(join(tmpdir(), "steppe-npm-"));
afterAll(() => rm(scratch, { recursive: true, force: true }));

const sources = {
  tarball: async () =>
    join(scratch, (await run("npm", ["pack", "-s", "--pack-destination", scratch], { cwd: root })).trim()),
  /** A repository of the working tree as it is now, with nothing built. */
  async git() {
    const cwd = join(scratch, "repository");
    const files = await run("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: root });
    const deleted = (await run("git", ["ls-files", "-z", "--deleted"], { cwd: root })).split("\0");
    for (const file of files.split("\0")) if (!deleted.includes(file)) await cp(join(root, file), join(cwd, file));
    const commit = [
      "-c",
      "user.name=Test",
      "-c",
      "user.email=test@example.invalid",
      "commit",
      "--no-gpg-sign",
      "-qm",
      "All",
    ];
    for (const args of [["init", "-q"], ["add", "."], commit]) await run("git", args, { cwd });
    return `git+${pathToFileURL(cwd)}`;
  },
};

// A call of file() makes the plugin load its HCL grammar, which must have been bundled.
const jobspec = (name: string) => `job "${name}" {
  meta { note = file("note.txt") }
  group "group" {
    task "task" {
      driver = "raw_exec"
      config { command = "true" }
    }
  }
}`;

test.for(["tarball", "git"] as const)(
  "installed from a %s source, steppe use and an up succeed",
  { timeout: 400_000 },
  async (name, { onTestFinished }) => {
    const program = () => {
      declareResource("nomad:index/job:Job", name, { jobspec: jobspec(name), hcl2: { allowFs: true } });
      declareResource("consul:index/keyPrefix:KeyPrefix", name, { pathPrefix: `${name}/`, subkeys: { key: name } });
    };
    const project = await openStack({ nomad, consul, program, plugins: false });
    onTestFinished(project.stop);
    const inProject = (...path: string[]) => join(project.directory, ...path);
    await writeFile(inProject("package.json"), "{}");
    await writeFile(inProject("note.txt"), "from a file");

    await project.exec("npm", "install", "--prefer-offline", "--no-audit", "--no-fund", await sources[name]());
    const installed = await readdir(inProject("node_modules"));
    expect(installed.filter((entry) => !entry.startsWith("."))).toEqual(["pulumi-steppe"]);
    const packaged = (path: string) => readFile(inProject("node_modules", "pulumi-steppe", path), "utf8");
    expect(JSON.parse(await packaged("dist/schema/consul.json")).name).toBe("consul");
    expect(await packaged("dist/bin/THIRD-PARTY-NOTICES.txt")).toMatch(/^@grpc\/grpc-js .*^web-tree-sitter /ms);

    await project.exec("npx", "--no", "steppe", "use");
    expect(await readFile(inProject("Pulumi.yaml"), "utf8")).toMatch(/path: \.\/\.steppe/);
    await project.stack.up();
    expect(await nomad.api("GET", `/v1/job/${name}`)).toMatchObject({ Meta: { note: "from a file" } });
    expect(await (await consul.fetch("GET", `/v1/kv/${name}/key?raw`)).text()).toBe(name);
  },
);

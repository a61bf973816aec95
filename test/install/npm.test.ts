import { cp, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { LocalWorkspace, PulumiCommand } from "@pulumi/pulumi/automation/index.js";
import { afterAll, expect, test } from "vitest";
import { root } from "../../scripts/paths.ts";
import { run } from "../../scripts/run.ts";
import { languageHosts } from "../../scripts/sdk/hosts.ts";
import { findTool } from "../../scripts/tools/index.ts";
import { blocksOf } from "../docs/pages.ts";
import { useConsul, useNomad } from "../support/agents.ts";
import { ifFull } from "../support/full.ts";
import { declareResource, inline, openStack } from "../support/pulumi.ts";
import { commitAll } from "./git.ts";
import { cloneForTeammate } from "./teammate.ts";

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
    await commitAll(cwd);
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

const env = { npm_config_prefer_offline: "true", npm_config_audit: "false", npm_config_fund: "false" };

test.for(["git", ...ifFull("tarball")] as const)(
  "installed by npm 12 from a %s source, a committed project runs from a clone",
  { timeout: 600_000 },
  async (name, { onTestFinished }) => {
    const program = () => {
      declareResource("nomad:index/job:Job", name, { jobspec: jobspec(name), hcl2: { allowFs: true } });
      declareResource("consul:index/keyPrefix:KeyPrefix", name, { pathPrefix: `${name}/`, subkeys: { key: name } });
    };
    const path = [await languageHosts(), dirname(await findTool("npm"))];
    const project = await openStack({ nomad, consul, program, plugins: false, path, env });
    onTestFinished(project.stop);
    const inProject = (...path: string[]) => join(project.directory, ...path);
    await writeFile(inProject("package.json"), "{}");
    await writeFile(inProject(".gitignore"), "/node_modules/\n");
    await writeFile(inProject("note.txt"), "from a file");

    const [install] = blocksOf("install", "sh")[0].split("\n");
    await project.exec("sh", "-ec", install.replace("git+file:///path/to/steppe", await sources[name]()));
    const installed = await readdir(inProject("node_modules"));
    expect(installed.filter((entry) => !entry.startsWith("."))).toEqual(["pulumi-steppe"]);
    const packaged = (path: string) => readFile(inProject("node_modules", "pulumi-steppe", path), "utf8");
    expect(JSON.parse(await packaged("dist/schema/consul.json")).name).toBe("consul");
    expect(await packaged("dist/bin/THIRD-PARTY-NOTICES.txt")).toMatch(/^openpgp .*^web-tree-sitter /ms);

    await project.exec("npx", "--no", "steppe", "use");
    expect(await readFile(inProject("package.json"), "utf8")).not.toContain(scratch);

    // With no language host for Node.js, `npm ci` stands for `pulumi install`, and the program runs inline.
    const clone = await cloneForTeammate(project);
    await expect(clone.exec(".steppe/pulumi-resource-nomad")).rejects.toThrow("Run `npm install`");
    await clone.exec("npm", "ci", "--ignore-scripts");
    expect(await clone.exec("npx", "--no", "steppe", "doctor")).toMatch(/ok +clone/);
    const stack = await LocalWorkspace.selectStack(
      { projectName: "steppe", stackName: "dev", program: inline(program) },
      { workDir: clone.directory, envVars: clone.env, pulumiCommand: await PulumiCommand.get({ root: clone.scratch }) },
    );
    await stack.up();
    expect(await nomad.api("GET", `/v1/job/${name}`)).toMatchObject({ Meta: { note: "from a file" } });
    expect(await (await consul.fetch("GET", `/v1/kv/${name}/key?raw`)).text()).toBe(name);
    await clone.cli("refresh", "--yes", "--skip-preview", "--expect-no-changes");
    await clone.cli("destroy", "--yes", "--skip-preview");
    expect((await consul.fetch("GET", `/v1/kv/${name}/key`)).status).toBe(404);

    // Compiling an SDK takes a while, so only one of the two does.
    if (name !== "tarball") return;
    await clone.exec("npx", "--no", "steppe", "use", "--sdk", "nomad");
    const probe =
      '[require("@pulumi/nomad").JobWaitFor.Healthy, require("@pulumi/nomad/package.json").pulumi.resource].join()';
    expect(await clone.exec("node", "-p", probe)).toBe("healthy,false\n");
    // It is compiled without Pulumi's types, which must not leave a gap in its own.
    const declarations = await readFile(join(clone.directory, "node_modules/@pulumi/nomad/job.d.ts"), "utf8");
    expect(declarations).toMatch(/readonly jobspec: pulumi.Output<string/);
    expect(await clone.exec("npm", "pkg", "get", "dependencies")).toContain("file:vendor/pulumi-nomad-");
  },
);

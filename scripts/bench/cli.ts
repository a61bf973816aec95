/** The `steppe` command in a TypeScript project. Each time includes the command's start. */
import { cp, mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Agent, startConsul, startNomad } from "../agents/index.ts";
import { buildExecutables } from "../build/index.ts";
import { openProject, type Project, type ProjectOptions } from "../pulumi/project.ts";
import { createStack, providerConfig } from "../pulumi/stack.ts";
import { languageHosts } from "../sdk/hosts.ts";
import { policiesOf } from "./consul.ts";
import { type Figures, inFlight, timed } from "./measure.ts";
import { serviceJobspec } from "./updates.ts";

async function withProject<T>(options: ProjectOptions, work: (project: Project) => Promise<T>): Promise<T> {
  const project = await openProject(options);
  return work(project).finally(project.stop);
}

async function time(project: Project, steppe: string, args: string[], expected: string): Promise<number> {
  const [milliseconds, said] = await timed(() => project.exec(steppe, ...args));
  if (!said.includes(expected)) throw new Error(`steppe ${args.join(" ")} said: ${said}`);
  return milliseconds;
}

/** Imports the objects from the cluster, and again from a Terraform state that has these attributes for them. */
async function imports(steppe: string, name: string, agent: Agent, type: [string, string], objects: object[]) {
  const env = {
    NOMAD_ADDR: agent.address,
    NOMAD_TOKEN: agent.token,
    CONSUL_HTTP_ADDR: agent.address,
    CONSUL_HTTP_TOKEN: agent.token,
  };
  const resources = objects.map((attributes, index) => ({
    mode: "managed",
    type: type[1],
    name: `r${index}`,
    provider: `provider["registry.terraform.io/hashicorp/${name}"]`,
    instances: [{ schema_version: 0, attributes }],
  }));
  const run = (...options: string[]) =>
    withProject({ env }, async (project) => {
      await writeFile(join(project.directory, "tf.json"), JSON.stringify({ version: 4, serial: 1, resources }));
      return time(project, steppe, ["import", name, ...options], `${objects.length} resources`);
    });
  return { [`${name}Import`]: await run("--type", type[0]), [`${name}From`]: await run("--from", "tf.json") };
}

export async function importPolicies(steppe: string, count: number): Promise<Figures> {
  const agent = await startConsul();
  try {
    const policies = await inFlight(policiesOf(count), async (policy) => {
      const { ID } = await agent.api<{ ID: string }>("PUT", "/v1/acl/policy", policy);
      return { id: ID, ...policy };
    });
    return await imports(steppe, "consul", agent, ["AclPolicy", "consul_acl_policy"], policies);
  } finally {
    await agent.stop();
  }
}

export async function importJobs(steppe: string, count: number): Promise<Figures> {
  const agent = await startNomad({ client: false });
  try {
    const jobs = await inFlight(Array.from({ length: count }), async (_, index) => {
      const [id, jobspec] = [`job-${index}`, serviceJobspec(`job-${index}`, "1")];
      const Job = await agent.api("POST", "/v1/jobs/parse", { JobHCL: jobspec });
      await agent.api("POST", "/v1/jobs", { Job, Submission: { Source: jobspec, Format: "hcl2" } });
      return { id, name: id, namespace: "default", jobspec };
    });
    return await imports(steppe, "nomad", agent, ["Job", "nomad_job"], jobs);
  } finally {
    await agent.stop();
  }
}

/** A project under git with this many source files, which has Steppe installed. */
async function fill({ directory, exec }: Project, files: number): Promise<void> {
  await mkdir(join(directory, "src"));
  for (let index = 0; index < files; index++)
    await writeFile(join(directory, "src", `app-${index}.ts`), 'import * as nomad from "@pulumi/nomad";\n'.repeat(50));
  await writeFile(join(directory, ".gitignore"), "node_modules\n");
  await exec("git", "init", "--quiet");
  await exec("git", "add", ".");
}

export async function doctor(steppe: string, files: number): Promise<Figures> {
  const [nomad, consul] = await Promise.all([startNomad({ client: false }), startConsul()]);
  return withProject({}, async (project) => {
    await fill(project, files);
    await writeFile(join(project.directory, "package.json"), '{ "devDependencies": { "pulumi-steppe": "0" } }');
    await cp(await buildExecutables(), join(project.directory, "node_modules/pulumi-steppe/dist/bin"), {
      recursive: true,
    });
    await createStack(project, () => undefined, providerConfig({ nomad, consul }));
    await project.exec(steppe, "use");
    return { doctor: await time(project, steppe, ["doctor", "--json"], '"ok": true') };
  }).finally(() => Promise.all([nomad.stop(), consul.stop()]));
}

/** This asks npm's registry, or its cache, for the compiler and for `@pulumi/pulumi`. */
export async function useSdk(steppe: string, files: number): Promise<Figures> {
  return withProject({ path: [await languageHosts()] }, async (project) => {
    await fill(project, files);
    await writeFile(join(project.directory, "package.json"), '{ "name": "shop" }');
    return { sdk: await time(project, steppe, ["use", "--sdk", "nomad"], "with its SDK") };
  });
}

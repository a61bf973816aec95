/** `steppe status` on a stack of 1,000 resources. */
import { mkdir, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { CustomResource } from "@pulumi/pulumi";
import { startConsul, startNomad } from "../agents/index.ts";
import { openProject } from "../pulumi/project.ts";
import { createStack, providerConfig } from "../pulumi/stack.ts";
import { type Figures, timed } from "./measure.ts";
import { jobspec } from "./nomad.ts";

class Untyped extends CustomResource {}

function program(): void {
  const declare = (token: string, count: number, inputsOf: (name: string) => object) => {
    for (let index = 0; index < count; index++) new Untyped(token, `r${index}`, inputsOf(`r${index}`));
  };
  declare("nomad:index/job:Job", 200, (name) => ({ jobspec: jobspec(name).replace(/group.*/, "$&\ncount = 0") }));
  declare("nomad:index/variable:Variable", 300, (path) => ({ path, items: { password: `made-up-${path}` } }));
  declare("consul:index/aclPolicy:AclPolicy", 300, (name) => ({ rules: `key "${name}" { policy = "read" }` }));
  declare("consul:index/keys:Keys", 200, (path) => ({ keys: [{ path, value: "on" }] }));
}

/** What the command asks of `pulumi stack`. */
const QUESTIONS = { "--show-name": "--fully-qualify-stack-names", export: "--show-secrets", history: "--json" };

type Measure = (build: string, directory: string) => Promise<Figures>;

/** The stack is deployed once, since the command changes nothing. */
export async function withLargeStack<T>(plugins: string, work: (measure: Measure) => Promise<T>): Promise<T> {
  const [nomad, consul, project] = await Promise.all([
    startNomad({ client: false }),
    startConsul(),
    openProject({ plugins, env: { PULUMI_SKIP_CHECKPOINTS: "true" } }),
  ]);
  try {
    await (await createStack(project, program, providerConfig({ nomad, consul }))).up();
    // In place of Pulumi, a script that prints its saved answers leaves only the command's own time.
    const saved = join(project.scratch, "saved");
    await mkdir(saved);
    for (const [question, flag] of Object.entries(QUESTIONS))
      await writeFile(join(saved, question), await project.cli("stack", question, flag));
    await writeFile(join(saved, "pulumi"), '#!/bin/sh\nexec cat "${0%/*}/$2"\n', { mode: 0o755 });

    async function time(directory: string, ...path: string[]): Promise<number> {
      const command = [`PATH=${[...path, project.env.PATH].join(delimiter)}`, join(directory, "steppe"), "status"];
      const [milliseconds, said] = await timed(() => project.exec("env", ...command));
      if (!said.includes("1000 resources, all as declared; 200 jobs")) throw new Error(`steppe status said: ${said}`);
      return milliseconds;
    }
    return await work(async (build, directory) => ({
      [build]: await time(directory, saved),
      [`${build} whole`]: await time(directory),
    }));
  } finally {
    await Promise.all([nomad.stop(), consul.stop(), project.stop()]);
  }
}

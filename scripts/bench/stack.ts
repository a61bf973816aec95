/** Whole Pulumi commands, which are what a user feels. */
import { CustomResource } from "@pulumi/pulumi";
import { consul } from "../../src/consul/index.ts";
import { serve } from "../../src/plugin/server.ts";
import { startConsul } from "../agents/index.ts";
import { openProject, type ProjectOptions } from "../pulumi/project.ts";
import { createStack, providerConfig } from "../pulumi/stack.ts";
import { type Figures, timed } from "./measure.ts";

class Policy extends CustomResource {}

async function commands(project: ProjectOptions, count: number): Promise<Figures> {
  const [agent, scratch] = await Promise.all([startConsul(), openProject(project)]);
  const program = () => {
    for (let index = 0; index < count; index++) {
      new Policy("consul:index/aclPolicy:AclPolicy", `policy-${index}`, {
        rules: `key "k${index}" { policy = "read" }`,
      });
    }
  };
  try {
    const stack = await createStack(scratch, program, providerConfig({ consul: agent }));
    const [up] = await timed(() => stack.up());
    const [preview] = await timed(() => stack.preview({ expectNoChanges: true }));
    const [refresh] = await timed(() => stack.refresh());
    return { up, preview, refresh };
  } finally {
    await Promise.all([agent.stop(), scratch.stop()]);
  }
}

export const wholeCommands = (plugins: string, count: number) => commands({ plugins }, count);

/** The same commands with a provider that is already running and does nothing: the engine's own share. */
export async function engineShare(count: number): Promise<Figures> {
  const idle = consul.resources.map((resource) => ({
    ...resource,
    create: async () => ({ id: crypto.randomUUID() }),
    read: async () => ({}),
  }));
  const { port, stop } = await serve({ ...consul, resources: idle }, {});
  return commands({ env: { PULUMI_DEBUG_PROVIDERS: `consul:${port}` } }, count).finally(stop);
}

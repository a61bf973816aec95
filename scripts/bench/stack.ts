/** Whole Pulumi commands, which are what a user feels. */
import { CustomResource } from "@pulumi/pulumi";
import { openProject } from "../pulumi/project.ts";
import { createStack, type Program, providerConfig } from "../pulumi/stack.ts";
import { keysOf, withConsul, withPlugin } from "./consul.ts";
import { cpuOfEndedChildren, type Figures, timed } from "./measure.ts";
import type { Subject } from "./plugin.ts";

class Resource extends CustomResource {}

const declare = (type: string, name: string, inputs: object) =>
  new Resource(`consul:index/${type.charAt(0).toLowerCase()}${type.slice(1)}:${type}`, name, inputs);

/** Five types in equal shares, of which one waits for another. */
export const mixedStack = (count: number) => () => {
  for (let index = 0; index < count / 5; index++) {
    const name = `app-${index}`;
    const policy = declare("AclPolicy", name, { name, rules: `key_prefix "${name}/" { policy = "read" }` });
    declare("AclRole", name, { name, policies: [policy.id] });
    declare("KeyPrefix", name, { pathPrefix: `${name}/`, subkeys: Object.fromEntries(keysOf(10)) });
    declare("ConfigEntry", name, { name, kind: "service-defaults", configJson: '{"Protocol":"http"}' });
    declare("Node", name, { name, address: "192.0.2.1" });
  }
};

/** The CPU time is that of Pulumi and the plugins that it ran, which Linux adds to this process's once they end. */
export function firstUp(plugins: string, program: Program, env: Record<string, string>): Promise<Figures> {
  return withConsul(async (agent) => {
    const project = await openProject({ plugins, env });
    try {
      const stack = await createStack(project, program, providerConfig({ consul: agent }));
      const before = cpuOfEndedChildren();
      await stack.up();
      return { cpu: cpuOfEndedChildren() - before };
    } finally {
      await project.stop();
    }
  });
}

/** Pulumi attaches to a plugin that is started for each command, since the peer must first be told what to be. */
export function wholeCommands(subject: Subject, engine: string, program: Program): Promise<Figures> {
  return withConsul(async (agent) => {
    const project = await openProject();
    try {
      const stack = await createStack(project, program, providerConfig({ consul: agent }));
      const time = async (command: () => Promise<unknown>) => {
        const [milliseconds] = await timed(() =>
          withPlugin(subject, engine, agent, ({ port }) => {
            stack.workspace.envVars.PULUMI_DEBUG_PROVIDERS = `consul:${port}`;
            return command();
          }),
        );
        return milliseconds;
      };
      return {
        up: await time(() => stack.up()),
        preview: await time(() => stack.preview()),
        refresh: await time(() => stack.refresh()),
      };
    } finally {
      await project.stop();
    }
  });
}

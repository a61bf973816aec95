import { type ConfigMap, LocalWorkspace, PulumiCommand, type Stack } from "@pulumi/pulumi/automation/index.js";
import type { Agent } from "../agents/index.ts";
import { type Project, projectName } from "./project.ts";

/** A Pulumi program as a function. What it returns becomes the stack's outputs. */
export type Program = () => unknown;

const stackName = "dev";

/** Gives a program the form that the Automation API takes. */
export const inline = (program: Program) => async () => ({ ...Object(await program()) });

/** Creates the project's stack. An inline program needs no language host, so any build of the CLI can run it. */
export async function createStack(project: Project, program: Program, config: ConfigMap = {}): Promise<Stack> {
  const stack = await LocalWorkspace.createStack(
    { projectName, stackName, program: inline(program) },
    {
      workDir: project.directory,
      envVars: project.env,
      pulumiCommand: await PulumiCommand.get({ root: project.scratch }),
    },
  );
  if (Object.keys(config).length > 0) await stack.setAllConfig(config);
  return stack;
}

export type Agents = Partial<Record<"nomad" | "consul", Pick<Agent, "address" | "token">>>;

/** The stack configuration that points the default providers at these agents. */
export function providerConfig({ nomad, consul }: Agents): ConfigMap {
  return {
    ...(nomad && { "nomad:address": { value: nomad.address } }),
    ...(nomad?.token && { "nomad:secretId": { value: nomad.token, secret: true } }),
    ...(consul && { "consul:address": { value: consul.address } }),
    ...(consul?.token && { "consul:token": { value: consul.token, secret: true } }),
  };
}

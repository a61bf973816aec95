/** Stacks that go through the real Pulumi CLI. Each operation costs seconds, so put many resources into few stacks. */
import { CustomResource, type CustomResourceOptions, type Inputs, type Output } from "@pulumi/pulumi";
import type { ConfigMap, Stack } from "@pulumi/pulumi/automation/index.js";
import { buildExecutables } from "../../scripts/build/index.ts";
import { openProject, type Project, type ProjectOptions } from "../../scripts/pulumi/project.ts";
import { type Agents, createStack, type Program, providerConfig } from "../../scripts/pulumi/stack.ts";
import { stopAfterAll } from "./agents.ts";

export { inline } from "../../scripts/pulumi/stack.ts";

export interface StackOptions extends Agents, Omit<ProjectOptions, "plugins"> {
  /** Another can be given to one operation: `stack.up({ program: inline(other) })`. */
  program?: Program;
  config?: ConfigMap;
  /** By default `STEPPE_BIN`, or else a fresh `dist/bin`. `false` leaves Pulumi.yaml without plugins. */
  plugins?: string | false;
}

export interface TestStack extends Project {
  stack: Stack;
}

/** A scratch project and its selected stack, whose default providers point at the given agents. */
export async function openStack(options: StackOptions = {}): Promise<TestStack> {
  const plugins = options.plugins ?? process.env.STEPPE_BIN ?? (await buildExecutables());
  const project = await openProject({ ...options, plugins: plugins || undefined });
  const config = { ...providerConfig(options), ...options.config };
  return { ...project, stack: await createStack(project, options.program ?? (() => ({})), config) };
}

/** As `openStack`, at the top of a test file: the project is removed after the file's tests. */
export const useStack = (options?: StackOptions) => stopAfterAll(openStack(options));

class Untyped extends CustomResource {}

/** Declares a resource by its token, with no SDK. Name an output among the inputs, as `undefined`, to read it. */
export function declareResource<I extends Inputs>(
  token: string,
  name: string,
  inputs: I,
  options?: CustomResourceOptions,
) {
  return new Untyped(token, name, inputs, options) as CustomResource & Record<keyof I, Output<unknown>>;
}

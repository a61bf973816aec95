import { messageOf } from "../../model/errors.ts";
import { isDirectory } from "../files.ts";
import { asJson, EXIT, type Host } from "../host.ts";
import { findProject, programDirectory } from "../project.ts";
import { stackName, stackResources } from "../stack.ts";
import { inspectStack, type ResourceStatus } from "./inspect.ts";
import { markdown, plainText, render } from "./render.ts";

export interface StatusOptions {
  stack?: string;
  json?: boolean;
  markdown?: boolean;
}

export async function status(options: StatusOptions, host: Host): Promise<number> {
  const project = findProject(host.cwd);
  const stack = project ? await stackName(project, options.stack, host) : options.stack || host.env.PULUMI_STACK;
  if (!stack)
    throw new Error("no stack is selected. Run this in a Pulumi project, and give --stack if it has several.");
  const state = await stackResources(stack, host).catch((error) => {
    throw new Error(`stack ${stack} could not be read: ${messageOf(error)}`);
  });

  // Pulumi starts the plugins there, so that is where they find certificates, and the files that jobspecs read.
  const before = process.cwd();
  if (project && isDirectory(programDirectory(project))) process.chdir(programDirectory(project));
  const resources = await inspectStack(state, host.env).finally(() => process.chdir(before));

  const code = exitCodeFor(resources);
  if (options.json) host.out(asJson({ ok: code === EXIT.ok, stack, resources }));
  else host.out(render(stack, resources, options.markdown ? markdown : plainText));
  return code;
}

function exitCodeFor(resources: ResourceStatus[]): number {
  if (resources.some(({ state }) => state === "unknown")) return EXIT.failed;
  const isWell = ({ state, jobs }: ResourceStatus) => state === "ok" && jobs.every(({ isHealthy }) => isHealthy);
  return resources.every(isWell) ? EXIT.ok : EXIT.unwell;
}

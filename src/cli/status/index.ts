import { messageOf } from "../../model/errors.ts";
import { isDirectory } from "../files.ts";
import { asJson, EXIT, type Host } from "../host.ts";
import { findProject, programDirectory } from "../project.ts";
import { stackName, stackResources } from "../stack.ts";
import { refreshesWithChanges } from "./history.ts";
import { inspectStack } from "./inspect.ts";
import { isWell, markdown, plainText, type Report, render } from "./render.ts";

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
  const reading = Promise.all([stackResources(stack, host), refreshesWithChanges(stack, host)]);
  const [state, refreshes] = await reading.catch((error) => {
    throw new Error(`stack ${stack} could not be read: ${messageOf(error)}`);
  });

  // Pulumi starts the plugins there, so that is where they find certificates, and the files that jobspecs read.
  const before = process.cwd();
  if (project && isDirectory(programDirectory(project))) process.chdir(programDirectory(project));
  // Pulumi tells a plugin its project in this way too.
  const environment = { ...host.env, PULUMI_PROJECT: project && String(project.data.name) };
  const resources = await inspectStack(state, environment).finally(() => process.chdir(before));

  const report = { stack, resources, refreshes };
  const code = exitCodeFor(report);
  if (options.json) host.out(asJson({ ok: code === EXIT.ok, ...report }));
  else host.out(render(report, options.markdown ? markdown : plainText(host.style)));
  return code;
}

function exitCodeFor(report: Report): number {
  if (report.resources.some(({ state }) => state === "unknown")) return EXIT.failed;
  return isWell(report) ? EXIT.ok : EXIT.unwell;
}

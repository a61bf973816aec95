/** Writes the program for an import, and puts its secrets into the stack's configuration. */
import { messageOf } from "../../../model/errors.ts";
import { containsSecret } from "../../../plugin/secrets.ts";
import type { Host } from "../../host.ts";
import type { Project } from "../../project.ts";
import type { Named } from "../names.ts";
import { compose } from "./compose.ts";
import { StackConfig } from "./config.ts";
import { type Destination, writeProgram } from "./place.ts";

export interface Written {
  file: string;
  /** The jobspecs and policies that it reads. */
  files: string[];
  /** The keys that were added to the stack's configuration. */
  secrets: string[];
  /** Why the rest of its secrets were not. */
  failure?: string;
}

export async function saveProgram(
  pkg: string,
  objects: Named[],
  destination: Destination & { project: Project },
  host: Host,
): Promise<Written> {
  const { project, stack, language } = destination;
  let failure: string | undefined;
  const fail = (error: unknown) => {
    failure = messageOf(error);
    return undefined;
  };
  const hasSecrets = objects.some(({ inputs }) => containsSecret(inputs));
  const config = hasSecrets ? await StackConfig.open(project, stack, host).catch(fail) : undefined;
  const program = compose(pkg, objects, language, config?.own ?? new Map());
  config?.refuseOverflow(program.secrets);
  const [file, ...files] = writeProgram(program, destination);

  const secrets: string[] = [];
  // One at a time, since each rewrites the stack's file.
  for (const [key, value] of program.secrets) {
    if (!config || failure) break;
    host.err(`Storing secret ${secrets.length + 1} of ${program.secrets.size}: ${key}\n`);
    await config.setSecret(key, value).then(() => secrets.push(key), fail);
  }
  return { file, files, secrets, failure };
}

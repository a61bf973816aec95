/** Writes the program for an import, and puts its secrets into the stack's configuration. */
import { messageOf } from "../../../model/errors.ts";
import { type Bag, mapValues } from "../../../model/value.ts";
import { SECRET, SIGNATURE_KEY } from "../../../plugin/protocol/values.ts";
import type { Host } from "../../host.ts";
import type { Project } from "../../project.ts";
import type { Named } from "../names.ts";
import { compose, type Program } from "./compose.ts";
import { StackConfig } from "./config.ts";
import { type Destination, writeProgram } from "./place.ts";

export interface Written {
  file: string;
  /** The jobspecs and policies that the program reads. */
  files: string[];
  /** The keys that were added to the stack's configuration. */
  secrets: string[];
  /** Why the remaining secrets were not added. */
  failure?: string;
}

/** Gives what it wrote, the objects whose secrets the configuration has no room for, and inputs for the import file. */
export async function saveProgram(
  pkg: string,
  objects: Named[],
  destination: Destination & { project: Project },
  host: Host,
): Promise<{ written: Written; leftOut: Set<Named>; encrypted: Map<Named, Bag> }> {
  const { project, stack, language } = destination;
  let failure: string | undefined;
  const fail = (error: unknown) => {
    failure = messageOf(error);
    return undefined;
  };
  let program = compose(pkg, objects, language, new Map());
  const config = program.secrets.size > 0 ? await StackConfig.open(project, stack, host).catch(fail) : undefined;
  if (config) program = compose(pkg, objects, language, config.own);
  const leftOut = config ? overflowing(program, config) : new Set<Named>();
  const kept = objects.filter((object) => !leftOut.has(object));
  if (config && leftOut.size > 0) program = compose(pkg, kept, language, config.own);
  const [file, ...files] = writeProgram(program, destination);

  const secrets: string[] = [];
  // Secrets are set one at a time, since each rewrites the stack's file.
  for (const [key, { value }] of program.secrets) {
    if (!config || failure) break;
    host.err(`Storing secret ${secrets.length + 1} of ${program.secrets.size}: ${key}\n`);
    await config.setSecret(key, value).then(() => secrets.push(key), fail);
  }
  return { written: { file, files, secrets, failure }, leftOut, encrypted: encryptedInputs(program, config) };
}

/**
 * Pulumi takes an input that the provider cannot read from the import file. The state's form of a secret is its JSON,
 * encrypted with the stack's key, which is just what the configuration holds for a map.
 */
function encryptedInputs({ unreadKeys }: Program, config: StackConfig | undefined): Map<Named, Bag> {
  const ciphertextOf = unreadKeys.size > 0 ? config?.ciphertexts() : undefined;
  const encrypted = (key: string, ciphertext = ciphertextOf?.(key)) =>
    ciphertext ? { [SIGNATURE_KEY]: SECRET, ciphertext } : undefined;
  return new Map([...unreadKeys].map(([object, keys]) => [object, mapValues(keys, (key) => encrypted(key))]));
}

/** The objects with the largest secrets are left out first, so that as few as possible are. */
function overflowing({ secrets }: Program, config: StackConfig): Set<Named> {
  const sizes = new Map<Named, number>();
  for (const [key, { value, owner }] of secrets)
    sizes.set(owner, (sizes.get(owner) ?? 0) + config.bytesFor(key, value));
  const leftOut = new Set<Named>();
  let { room } = config;
  for (const [object, bytes] of [...sizes].sort(([, a], [, b]) => a - b)) {
    room -= bytes;
    if (room < 0) leftOut.add(object);
  }
  return leftOut;
}

/** What a stack holds: the provider settings in its configuration, and the resources in its state. */

import { join, resolve } from "node:path";
import { messageOf } from "../model/errors.ts";
import type { Environment } from "../model/package.ts";
import { nameIn } from "../model/urn.ts";
import { asBag, asList, type Bag, contains, isBag, mapValues } from "../model/value.ts";
import { interpretObject } from "../plugin/protocol/values.ts";
import { Secret } from "../plugin/secrets.ts";
import { isFile, namesIn } from "./files.ts";
import { type Host, UsageError } from "./host.ts";
import { EXTENSIONS, type Project, readYaml } from "./project.ts";
import { runPulumi } from "./pulumi.ts";

export interface StackSettings {
  stack?: string;
  settings: Bag;
  warnings: string[];
}

export const stackName = async (project: Project, given: string | undefined, host: Host) =>
  given || host.env.PULUMI_STACK || (await selectedStack(project, host)) || onlyStack(project);

/** The file of a stack's configuration, if it has one. */
export const stackFile = (project: Project, stack: string): string | undefined =>
  EXTENSIONS.map((end) => join(stackDirectory(project), `Pulumi.${stack.split("/").at(-1)}${end}`)).find(isFile);

/** Plain values are read from the files. Pulumi itself is asked only for secrets, ESC environments and a stack with no file. */
export async function stackSettings(project: Project, name: string, given: string | undefined, host: Host) {
  const stack = await stackName(project, given, host);
  const found = stack ? stackFile(project, stack) : undefined;
  const data = found ? readYaml(found).data : {};

  const ofProject = mapValues(asBag(project.data.config), (value) => (isBag(value) ? value.value : value));
  const values = ofPackage(name, { ...ofProject, ...asBag(data.config) });
  const isSecure = (value: unknown) => contains(value, (item) => isBag(item) && "secure" in item);
  const plain = mapValues(values, (value) => (isSecure(value) ? undefined : value));
  const result: StackSettings = { stack, settings: plain, warnings: [] };
  if (!stack || (found && !isSecure(values) && !data.environment)) return result;
  try {
    const listed = JSON.parse(await runPulumi(["config", "--json", "--show-secrets", "--stack", stack], host));
    const opened = mapValues(asBag(listed), (item) => {
      const { objectValue, value, secret } = asBag(item);
      return secret ? new Secret(objectValue ?? value) : (objectValue ?? value);
    });
    return { ...result, settings: ofPackage(name, opened) };
  } catch (error) {
    if (given && !found) throw new UsageError(`stack ${given} has no configuration here: ${messageOf(error)}`);
    const what = `the ${found ? "secrets" : "settings"} of stack ${stack}`;
    return { ...result, warnings: [`${what} could not be read, so the environment stands in: ${messageOf(error)}`] };
  }
}

const ofPackage = (name: string, config: Bag): Bag =>
  Object.fromEntries(
    Object.entries(config).flatMap(([key, value]) =>
      key.startsWith(`${name}:`) ? [[key.split(":").at(-1), value]] : [],
    ),
  );

/** Older projects give the directory as `config`. */
const stackDirectory = ({ directory, data }: Project) =>
  resolve(directory, [data.stackConfigDir, data.config].find((given) => typeof given === "string") ?? "");

async function selectedStack({ data }: Project, host: Host): Promise<string | undefined> {
  const name = await runPulumi(["stack", "--show-name", "--fully-qualify-stack-names"], host).catch(() => undefined);
  // A self-managed backend gives every stack this prefix, which its users never type.
  return name?.replace(`organization/${data.name}/`, "");
}

function onlyStack(project: Project): string | undefined {
  const stacks = namesIn(stackDirectory(project)).flatMap(
    (file) => /^Pulumi\.(.+)\.(?:ya?ml|json)$/.exec(file)?.[1] ?? [],
  );
  return stacks.length === 1 ? stacks[0] : undefined;
}

export interface StackResource {
  urn: string;
  type: string;
  /** The last part of its URN. */
  name: string;
  id: string;
  /** The inputs with their secret marks. */
  inputs: Bag;
  outputs: Bag;
  ignoreChanges: string[];
  /** The URN and the ID of its provider, joined by `::`. */
  provider: string;
  /** The resource was read with `get`, so the stack does not manage it. */
  isExternal: boolean;
  /** The resource has been replaced, and the next update deletes it. */
  isReplaced: boolean;
  /** Its last create or update failed after the object came to exist. */
  isUnfinished: boolean;
}

export async function stackResources(stack: string, host: Host, options?: { keepSecretsClosed: true }) {
  const exported = await runPulumi(["stack", "export", "--stack", stack, ...(options ? [] : ["--show-secrets"])], host);
  return asList(asBag(asBag(JSON.parse(exported)).deployment).resources)
    .map(asBag)
    .map(
      (entry): StackResource => ({
        urn: String(entry.urn),
        type: String(entry.type),
        name: nameIn(String(entry.urn)),
        id: String(entry.id ?? ""),
        inputs: asBag(fromState(entry.inputs)),
        outputs: asBag(fromState(entry.outputs)),
        ignoreChanges: asList(entry.ignoreChanges).map(String),
        provider: String(entry.provider),
        isExternal: Boolean(entry.external),
        isReplaced: Boolean(entry.delete),
        isUnfinished: asList(entry.initErrors).length > 0,
      }),
    );
}

/** The environment that the engine gives a provider, whose `envVarMappings` option copies one variable to another. */
export function environmentOf({ inputs }: StackResource, environment: Environment): Environment {
  const mappings = Object.entries(asBag(asBag(inputs.__internal).envVarMappings));
  const mapped = mappings.flatMap(([from, to]) => (environment[from] === undefined ? [] : [[to, environment[from]]]));
  return { ...environment, ...Object.fromEntries(mapped) };
}

/** An export has the protocol's marks, except that a secret's value is JSON text or is left encrypted. */
function fromState(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(fromState);
  if (!isBag(value)) return value;
  const interpreted = interpretObject(mapValues(value, fromState));
  const isOpened = interpreted instanceof Secret && typeof value.plaintext === "string";
  return isOpened ? new Secret(fromState(JSON.parse(String(value.plaintext)))) : interpreted;
}

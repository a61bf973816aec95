/** Gathers a default provider's settings: flags, then the stack's configuration. The provider adds the environment. */
import { resolve } from "node:path";
import type { Package } from "../model/package.ts";
import { type Bag, mapValues, withoutUnset } from "../model/value.ts";
import { checkConfig } from "../plugin/config.ts";
import { reveal, Secret } from "../plugin/secrets.ts";
import { Session } from "../plugin/session.ts";
import { type Host, UsageError } from "./host.ts";
import { findProject, programDirectory } from "./project.ts";
import { type StackSettings, stackSettings } from "./stack.ts";

export interface ConnectionOptions {
  stack?: string;
  address?: string;
  token?: string;
  /** Any provider settings, as `key=value`. */
  set?: string[];
}

export interface Connection {
  /** The settings as Pulumi would send them, with their secret marks. */
  settings: Bag;
  /** Where a setting's value came from, for messages. */
  originOf(key: string): string | undefined;
  warnings: string[];
}

export const tokenSetting = (pkg: Package): string => ("secretId" in pkg.settings ? "secretId" : "token");

export async function resolveConnection(pkg: Package, options: ConnectionOptions, host: Host): Promise<Connection> {
  const problemsOf = async (args: Bag) => (await checkConfig(new Session(pkg, host.env), "", args)).problems.join("; ");
  const pairs = Object.fromEntries((options.set ?? []).map(splitPair));
  const given = withoutUnset({ address: options.address, [tokenSetting(pkg)]: options.token });
  const flags = withPathsFrom(host.cwd, { ...pairs, ...given });
  const misuse = await problemsOf(flags);
  if (misuse) throw new UsageError(misuse);

  const project = findProject(host.cwd);
  if (options.stack && !project) throw new UsageError("--stack needs a Pulumi project, and there is none here.");
  // A stack's token is sent to an address from the command line only if the command line names the stack too.
  const usesStack = project && (options.stack || !flags.address);
  const stack: StackSettings = usesStack
    ? await stackSettings(project, pkg.name, options.stack, host)
    : { settings: {}, warnings: [] };
  const configured = withPathsFrom(project ? programDirectory(project) : host.cwd, stack.settings);
  const settings = { ...configured, ...flags };
  const problems = await problemsOf(settings);
  if (problems) throw new Error(`in the configuration of stack ${stack.stack}, ${problems}`);

  return {
    settings,
    originOf(key) {
      if (flags[key]) return "the command line";
      if (configured[key]) return stack.stack ? `stack ${stack.stack}` : "the project";
      return pkg.settings[key]?.traits.env?.find((variable) => host.env[variable]);
    },
    warnings: stack.warnings,
  };
}

function splitPair(pair: string): [string, string] {
  const [, key, value] = /^(\w+)=(.*)$/s.exec(pair) ?? [];
  if (!key || value === undefined) throw new UsageError("--set takes key=value, such as caFile=ca.pem.");
  return [key, value];
}

/** Pulumi starts a plugin in the program's directory, while the command may run in another. */
export const withPathsFrom = (directory: string, settings: Bag): Bag =>
  mapValues(settings, (value, key) => {
    const path = reveal(value);
    if (!/(File|Path)$/.test(key) || typeof path !== "string" || path === "") return value;
    return value instanceof Secret ? new Secret(resolve(directory, path)) : resolve(directory, path);
  });

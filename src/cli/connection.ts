/** Resolves a provider's settings as the provider would: flags, then the stack's configuration, then the environment. */
import { resolve } from "node:path";
import { check } from "../model/check.ts";
import type { Context, Log } from "../model/context.ts";
import { normalize } from "../model/normalize.ts";
import { type Package, withEnvironment } from "../model/package.ts";
import { type Bag, mapValues, own } from "../model/value.ts";
import { attempt } from "./files.ts";
import { type Host, UsageError } from "./host.ts";
import { findProject } from "./project.ts";
import { type StackSettings, stackSettings } from "./stack.ts";

export interface ConnectionOptions {
  stack?: string;
  address?: string;
  token?: string;
  /** Any provider settings, as `key=value`. */
  set?: string[];
}

export interface Connection {
  /** The stack whose configuration was read, if any. */
  stack: string | undefined;
  settings: Bag;
  /** Where a setting's value came from, for people. */
  originOf(key: string): string | undefined;
  warnings: string[];
}

export const tokenSetting = (pkg: Package): string => ("secretId" in pkg.settings ? "secretId" : "token");

export async function resolveConnection(pkg: Package, options: ConnectionOptions, host: Host): Promise<Connection> {
  const pairs = Object.fromEntries((options.set ?? []).map(splitPair));
  const given = mapValues({ address: options.address, [tokenSetting(pkg)]: options.token }, (value) => value);
  const flags = decoded(pkg, { ...pairs, ...given }, host.cwd);
  refuseBad(pkg, flags, (problems) => new UsageError(problems));

  const project = findProject(host.cwd);
  if (options.stack && !project) throw new UsageError("--stack needs a Pulumi project, and there is none here.");
  // A stack's token is not sent to an address of the command line's, unless the stack is named there too.
  const usesStack = project && (options.stack || !flags.address);
  const stack: StackSettings = usesStack
    ? await stackSettings(project, pkg.name, options.stack, host)
    : { settings: {}, warnings: [] };
  const { version: _, ...configured } = decoded(pkg, stack.settings, project?.directory ?? host.cwd);
  const merged = { ...configured, ...flags };
  refuseBad(pkg, merged, (problems) => new Error(`in the configuration of stack ${stack.stack}, ${problems}`));

  return {
    stack: stack.stack,
    settings: withEnvironment(pkg.settings, merged, host.env),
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

/** Reads JSON text for the settings that are not strings, and finds files from the directory that they are meant for. */
function decoded(pkg: Package, settings: Bag, directory: string): Bag {
  return mapValues(settings, (value, key) => {
    if (typeof value !== "string" || value === "") return value ?? undefined;
    if (/(File|Path)$/.test(key)) return resolve(directory, value);
    return own(pkg.settings, key)?.traits.shape.kind === "string" ? value : (attempt(() => JSON.parse(value)) ?? value);
  });
}

function refuseBad(pkg: Package, settings: Bag, failure: (problems: string) => Error): void {
  const { problems } = check(pkg.settings, settings);
  const broken = problems.length > 0 ? problems : pkg.check(normalize(pkg.settings, settings)).filter(Boolean);
  if (broken.length > 0) throw failure(broken.join("; "));
}

/** Gives each call what the plugin would give a handler. Nothing that the command does writes, so all is a preview. */
export function connect<C>(pkg: Package<C>, { settings }: Connection, host: Host, seconds: number) {
  const clientFor = pkg.connect(settings, host.env);
  const secrets = new Set([settings[tokenSetting(pkg)], settings.httpAuth].map((text) => String(text ?? "").trim()));
  const mask = (text: string) =>
    [...secrets].reduce((masked, secret) => (secret.length > 7 ? masked.replaceAll(secret, "[secret]") : masked), text);
  return (warn: Log["warn"] = () => {}): Context<C> => {
    const operation = {
      signal: AbortSignal.timeout(seconds * 1000),
      log: { status() {}, info() {}, warn: (message: string) => warn(mask(message)) },
      isPreview: true,
      hide: (secret: string) => void secrets.add(secret),
    };
    return { ...operation, client: clientFor(operation), isSecret: () => false, mask };
  };
}

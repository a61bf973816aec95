import { randomUUID } from "node:crypto";
import { chmod, mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../src/model/errors.ts";
import { findTool } from "../tools/index.ts";
import { type Daemon, startDaemon } from "./daemon.ts";
import { type AgentClient, type AgentTls, agentClient } from "./http.ts";
import { freePortsFor } from "./ports.ts";

export type Config = Record<string, unknown>;

export interface AgentOptions<Port extends string = "http"> {
  /** `fresh` turns ACLs on and leaves the bootstrap to the caller. The default is `bootstrapped`. */
  acl?: "bootstrapped" | "fresh" | "off";
  version?: string;
  /** This is merged, at any depth, into the agent's JSON configuration. */
  config?: Config;
  /** These variables are added to the agent's environment. */
  env?: NodeJS.ProcessEnv;
  /** Serve HTTPS instead of HTTP. */
  tls?: AgentTls;
  /** Ports to use instead of free ones. */
  ports?: Partial<Record<Port, number>>;
  /** The agent is one of several: it is not in dev mode, and the caller joins them and waits for the cluster. */
  clustered?: true;
}

export interface Agent<Port extends string = "http"> extends AgentClient, Omit<Daemon, "isAlive"> {
  /** The address, such as `http://127.0.0.1:12345`. */
  address: string;
  /** A management token, or `""` unless the ACLs are bootstrapped. */
  token: string;
  directory: string;
  ports: Record<Port, number>;
  /** For a clustered agent: kills it if it still runs, and gives a new one with the same ports and data. */
  restart(): Promise<Agent<Port>>;
}

/** Polls until `condition` holds. An error thrown by it counts as "not yet". */
export type Until = (what: string, condition: () => unknown) => Promise<void>;

/** What sets one product's agent apart. */
export interface Recipe<Port extends string> {
  tool: "nomad" | "consul";
  portNames: Port[];
  tokenHeader: string;
  /** The arguments, up to the path of the configuration file. */
  args: string[];
  config(agent: Pick<Agent<Port>, "ports" | "directory" | "token">): Config;
  /** The agent logs this once it holds its ports. Until then, another process could be listening there. */
  listening: RegExp;
  /** How long the agent may take to shut down in order. */
  graceMs: number;
  prepare(agent: Agent<Port>, until: Until): Promise<void>;
}

const startTimeoutMs = 120_000;

export async function startAgent<Port extends string>(
  recipe: Recipe<Port | "http">,
  options: AgentOptions<Port | "http">,
): Promise<Agent<Port | "http">> {
  const command = await findTool(recipe.tool, options.version);
  const token = (options.acl ?? "bootstrapped") === "bootstrapped" ? randomUUID() : "";
  const ports = { ...(await freePortsFor(recipe.portNames)), ...options.ports };
  const directory = await mkdtemp(join(tmpdir(), `steppe-${recipe.tool}-`));
  // Tasks may run as another user, who has to reach their directories.
  await chmod(directory, 0o711);
  const file = join(directory, "agent.json");
  const config = merge(recipe.config({ ports, directory, token }), options.config ?? {});
  await writeFile(file, JSON.stringify(config, null, 2), { mode: 0o600 });
  const address = `${options.tls ? "https" : "http"}://127.0.0.1:${ports.http}`;
  const client = agentClient(address, recipe.tokenHeader, token, options.tls);

  async function launch(): Promise<Agent<Port | "http">> {
    const daemon = await startDaemon(command, [...recipe.args, file], directory, recipe.graceMs, options.env);
    const restart = () => daemon.crash().then(launch);
    const agent = { ...daemon, ...client, address, token, directory, ports, restart };
    try {
      const until = poller(daemon);
      await until("its ports", () => recipe.listening.test(daemon.log()));
      if (!options.clustered) await recipe.prepare(agent, until);
      return agent;
    } catch (error) {
      const log = daemon.log();
      await daemon.stop();
      throw new Error(`${recipe.tool} did not start: ${messageOf(error)}\n${log.slice(-4000)}`);
    }
  }
  return launch();
}

function poller(daemon: Daemon): Until {
  const deadline = Date.now() + startTimeoutMs;
  return async (what, condition) => {
    let lastError = "";
    while (daemon.isAlive() && Date.now() < deadline) {
      try {
        if (await condition()) return;
      } catch (error) {
        lastError = ` (${messageOf(error)})`;
      }
      await sleep(50);
    }
    throw new Error(`${daemon.isAlive() ? "timed out" : "it exited"} while waiting for ${what}${lastError}`);
  };
}

const isConfig = (value: unknown): value is Config => typeof value === "object" && !!value && !Array.isArray(value);

export function merge(base: Config, extra: Config): Config {
  const merged = Object.entries(extra).map(([key, value]) => {
    const old = base[key];
    return [key, isConfig(old) && isConfig(value) ? merge(old, value) : value];
  });
  return { ...base, ...Object.fromEntries(merged) };
}

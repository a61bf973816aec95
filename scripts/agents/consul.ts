import { join } from "node:path";
import { oldVersions } from "../tools/index.ts";
import { type Agent, type AgentOptions, type Config, startAgent, type Until } from "./agent.ts";

type Port = "http" | "grpc" | "server" | "serfLan" | "serfWan";
export type ConsulAgent = Agent<Port>;

export interface ConsulOptions extends AgentOptions<Port> {
  datacenter?: string;
}

export function startConsul(options: ConsulOptions = {}): Promise<ConsulAgent> {
  return startAgent<Port>(
    {
      tool: "consul",
      portNames: ["http", "grpc", "server", "serfLan", "serfWan"],
      tokenHeader: "X-Consul-Token",
      args: ["agent", ...(options.clustered ? [] : ["-dev"]), "-config-file"],
      config: (agent) => config(agent, options),
      listening: /Consul agent running/,
      graceMs: 0,
      prepare: (agent, until) => prepare(agent, until, options),
    },
    options,
  );
}

function config(agent: Pick<ConsulAgent, "ports" | "directory" | "token">, options: ConsulOptions): Config {
  const { ports, directory, token } = agent;
  const { acl, tls, datacenter = "dc1" } = options;
  const old = options.version === oldVersions.consul;
  const files = tls && { ca_file: tls.caFile, cert_file: tls.certFile, key_file: tls.keyFile };
  const verify = tls?.verifyClient ?? false;
  return {
    datacenter,
    bind_addr: "127.0.0.1",
    client_addr: "127.0.0.1",
    log_level: "INFO",
    disable_update_check: true,
    ...(options.clustered && { data_dir: join(directory, "data") }),
    // In dev mode, another datacenter counts as failed when it is held up for half a second.
    gossip_wan: { probe_interval: "30s", probe_timeout: "10s" },
    ports: {
      http: tls ? -1 : ports.http,
      https: tls ? ports.http : -1,
      grpc: ports.grpc,
      server: ports.server,
      serf_lan: ports.serfLan,
      serf_wan: ports.serfWan,
      dns: -1,
      ...(!old && { grpc_tls: -1 }),
    },
    ...(acl !== "off" && {
      primary_datacenter: datacenter,
      acl: {
        enabled: true,
        default_policy: "deny",
        tokens: token ? { [old ? "master" : "initial_management"]: token, agent: token } : {},
      },
    }),
    ...(files &&
      (old ? { ...files, verify_incoming_https: verify } : { tls: { https: { ...files, verify_incoming: verify } } })),
  };
}

async function prepare(agent: ConsulAgent, until: Until, { acl, config }: ConsulOptions) {
  await until("a leader", () => agent.api("GET", "/v1/status/leader"));
  // A secondary datacenter can do no more until the caller has joined it to its primary.
  if (config?.primary_datacenter) return;
  if (acl === "fresh") return until("the ACL system", () => /created ACL anonymous token/i.test(agent.log()));
  if (agent.token) await until("the management token", () => agent.api("GET", "/v1/acl/token/self"));
  await until("its own node", async () => (await agent.api<unknown[]>("GET", "/v1/catalog/nodes")).length > 0);
}

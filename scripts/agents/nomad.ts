import { join } from "node:path";
import { type Agent, type AgentOptions, type Config, startAgent, type Until } from "./agent.ts";

type Port = "http" | "rpc" | "serf";
export type NomadAgent = Agent<Port>;

export interface NomadOptions extends AgentOptions<Port> {
  /** `false` gives a server with no client and no scheduler: it stores jobs and never runs them. */
  client?: boolean;
  /** The Consul agent to register services with. Its token goes in `config.consul.token`. */
  consulAddress?: string;
}

export function startNomad(options: NomadOptions = {}): Promise<NomadAgent> {
  const { client = true } = options;
  return startAgent<Port>(
    {
      tool: "nomad",
      portNames: ["http", "rpc", "serf"],
      tokenHeader: "X-Nomad-Token",
      // Dev mode always has a client.
      args: ["agent", ...(client && !options.clustered ? ["-dev"] : []), "-config"],
      config: (agent) => ({ ...commonConfig(agent, options), ...(client ? clientConfig : serverConfig(agent)) }),
      listening: /Nomad agent started/,
      // Only a client that shuts down in order stops its tasks and unmounts their directories.
      graceMs: client ? 20_000 : 0,
      prepare: (agent, until) => prepare(agent, until, client),
    },
    options,
  );
}

function commonConfig({ ports, directory }: Pick<NomadAgent, "ports" | "directory">, options: NomadOptions): Config {
  const { acl, tls, consulAddress } = options;
  return {
    bind_addr: "127.0.0.1",
    advertise: { http: "127.0.0.1", rpc: "127.0.0.1", serf: "127.0.0.1" },
    ports,
    log_level: "INFO",
    disable_update_check: true,
    acl: { enabled: acl !== "off" },
    consul: {
      // Left out, this would be the default port, where the user's own Consul may listen.
      address: consulAddress?.replace(/^http:\/\//, "") ?? `unix://${join(directory, "no-consul.sock")}`,
      auto_advertise: false,
      server_auto_join: false,
      client_auto_join: false,
    },
    ...(tls && {
      tls: {
        http: true,
        ca_file: tls.caFile,
        cert_file: tls.certFile,
        key_file: tls.keyFile,
        verify_https_client: tls.verifyClient ?? false,
      },
    }),
  };
}

const clientConfig = {
  client: {
    cpu_total_compute: 20_000,
    options: {
      // Without these two, the client probes cloud metadata addresses and the Docker socket.
      "fingerprint.denylist": "env_aws,env_gce,env_azure,env_digitalocean,vault",
      "driver.allowlist": "raw_exec",
    },
  },
};

const serverConfig = ({ directory }: Pick<NomadAgent, "directory">) => ({
  data_dir: join(directory, "data"),
  server: { enabled: true, bootstrap_expect: 1, num_schedulers: 0 },
});

async function prepare(agent: NomadAgent, until: Until, client: boolean) {
  await until("a leader", () => agent.api("GET", "/v1/status/leader"));
  await until("the keyring", () => agent.log().includes("initialized keyring"));
  if (agent.token) await agent.api("POST", "/v1/acl/bootstrap", { BootstrapSecret: agent.token });
  if (client) {
    // The log needs no token, which an agent with fresh ACLs does not have.
    await until("a ready node", () => agent.log().includes("node registration complete"));
  }
}

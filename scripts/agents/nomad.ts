import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { type Agent, type AgentOptions, type Config, merge, startAgent, type Until } from "./agent.ts";
import { type PortRange, reserveTaskPorts } from "./ports.ts";

type Port = "http" | "rpc" | "serf";
export type NomadAgent = Agent<Port>;

export interface NomadOptions extends AgentOptions<Port> {
  /** `false` gives a server with no client and no scheduler: it stores jobs and never runs them. */
  client?: boolean;
  /** The Consul agent to register services with. Its token goes in `config.consul.token`. */
  consulAddress?: string;
}

export async function startNomad(options: NomadOptions = {}): Promise<NomadAgent> {
  const { client = true } = options;
  const isDev = client && !options.clustered;
  const role = client ? clientConfig(await reserveTaskPorts()) : serverConfig;
  return startAgent<Port>(
    {
      tool: "nomad",
      portNames: ["http", "rpc", "serf"],
      tokenHeader: "X-Nomad-Token",
      // Dev mode always has a client.
      args: ["agent", ...(isDev ? ["-dev"] : []), "-config"],
      config: (agent) => ({
        ...commonConfig(agent, options),
        ...role,
        ...(!isDev && { data_dir: join(agent.directory, "data") }),
      }),
      listening: /Nomad agent started/,
      // A client that shuts down in order stops its tasks and removes their control groups.
      graceMs: client ? 10_000 : 0,
      prepare: (agent, until) => prepare(agent, until, options),
    },
    options,
  );
}

/** A client with no server of its own. It has yet to join these servers when the promise resolves. */
export function startNomadClient(servers: NomadAgent[], options: NomadOptions = {}): Promise<NomadAgent> {
  const [loopback] = Object.entries(networkInterfaces()).find(([, all]) => all?.some(({ internal }) => internal)) ?? [];
  const config = {
    // Outside dev mode, a client that shuts down would leave its tasks running.
    leave_on_terminate: true,
    client: {
      enabled: true,
      network_interface: loopback,
      servers: servers.map(({ ports }) => `127.0.0.1:${ports.rpc}`),
      drain_on_shutdown: { force: true },
    },
    plugin: [{ raw_exec: { config: { enabled: true } } }],
  };
  return startNomad({ ...options, clustered: true, config: merge(config, options.config ?? {}) });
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
      // Without this, Nomad would use the default port, where the user's own Consul may listen.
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

/** On a loaded machine a heartbeat can be late, and the node's allocations would be lost. */
const patient = { heartbeat_grace: "10m" };

const clientConfig = (taskPorts: PortRange) => ({
  server: patient,
  client: {
    cpu_total_compute: 20_000,
    min_dynamic_port: taskPorts.first,
    max_dynamic_port: taskPorts.last,
    // Tests read the logs of allocations that have ended, however many there are and however full the disk is.
    gc_max_allocs: 10_000,
    gc_disk_usage_threshold: 100,
    gc_inode_usage_threshold: 100,
    options: {
      // Without these two options, the client probes cloud metadata addresses and the Docker socket.
      "fingerprint.denylist": "env_aws,env_gce,env_azure,env_digitalocean,vault",
      "driver.allowlist": "raw_exec",
    },
  },
});

const serverConfig = { server: { ...patient, enabled: true, bootstrap_expect: 1, num_schedulers: 0 } };

async function prepare(agent: NomadAgent, until: Until, { acl, client = true }: NomadOptions) {
  await until("a leader", () => agent.api("GET", "/v1/status/leader"));
  await until("the keyring", () => agent.log().includes("initialized keyring"));
  if (agent.token) await agent.api("POST", "/v1/acl/bootstrap", { BootstrapSecret: agent.token });
  if (!client) return;
  await until("its node", () => agent.log().includes("node registration complete"));
  // A node is ready only after its first heartbeat. With fresh ACLs there is no token to ask with.
  if (acl !== "fresh") await until("a ready node", () => hasReadyNode(agent));
}

export const hasReadyNode = async (agent: Agent): Promise<boolean> =>
  (await agent.api<{ Status: string }[]>("GET", "/v1/nodes")).some(({ Status }) => Status === "ready");

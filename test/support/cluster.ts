/** Three servers and a client agent on loopback, with ACLs and HTTPS. Requests go to the client, as they often do. */

import { randomUUID } from "node:crypto";
import { chmod, mkdtemp, readdir, rm } from "node:fs/promises";
import { networkInterfaces, tmpdir } from "node:os";
import { join } from "node:path";
import { agentClient } from "../../scripts/agents/http.ts";
import { type Agent, type AgentTls, freePort, startConsul, startNomad } from "./agents.ts";
import { eventually } from "./eventually.ts";

export interface Cluster extends Agent {
  /** Kills the leader at once. The promise is kept when it has come back, and the cluster could lose another. */
  killLeader(): Promise<void>;
  /** Notes who leads, so that `killLeader` need not ask. */
  findLeader(): Promise<void>;
}

interface Server {
  /** As the cluster names its leader. */
  raftAddress: string;
  /** Starts it on the same ports and data each time. */
  start(): Promise<Agent>;
}

const NAMES = ["one", "two", "three"];
/** Elections take a few seconds, and a loaded machine causes none. */
const RAFT_MULTIPLIER = 3;

const whenLogged = (agents: Agent[], words: string) =>
  eventually(async () => {
    if (!agents.some((agent) => agent.log().includes(words))) throw new Error(`no server has logged "${words}"`);
  });
const onLoopback = (port: number) => `127.0.0.1:${port}`;

async function freePorts<Name extends string>(...names: Name[]) {
  return Object.fromEntries(await Promise.all(names.map(async (name) => [name, await freePort()])));
}

async function dataDirectory(): Promise<string> {
  const directory = await mkdtemp(join(tmpdir(), "steppe-cluster-"));
  await chmod(directory, 0o711);
  return directory;
}

export async function startNomadCluster(tls: AgentTls): Promise<Cluster> {
  const data = await dataDirectory();
  const allPorts = await Promise.all(NAMES.map(() => freePorts("rpc", "serf")));
  const joining = (port: string) => ({
    retry_join: allPorts.map((ports) => onLoopback(ports[port])),
    retry_interval: "1s",
  });
  const servers = NAMES.map((name, index) => {
    const server = {
      bootstrap_expect: NAMES.length,
      num_schedulers: 1,
      raft_multiplier: RAFT_MULTIPLIER,
      server_join: joining("serf"),
    };
    const [ports, config] = [allPorts[index], { name, data_dir: join(data, name), server }];
    const start = () => startNomad({ clustered: true, client: false, tls, ports, config });
    return { raftAddress: onLoopback(ports.rpc), start };
  });
  const running = await Promise.all(servers.map(({ start }) => start()));
  // A client that finds no leader waits for a long time before it asks again.
  await whenLogged(running, "initialized keyring");

  const [loopback] = Object.entries(networkInterfaces()).find(([, all]) => all.some(({ internal }) => internal));
  const config = {
    data_dir: join(data, "client"),
    client: { enabled: true, network_interface: loopback, servers: joining("rpc").retry_join },
    plugin: [{ raw_exec: { config: { enabled: true } } }],
  };
  const client = await startNomad({ clustered: true, tls, config });
  await eventually(() => client.api("POST", "/v1/acl/bootstrap", { BootstrapSecret: client.token }));
  await eventually(async () => {
    const [node] = await client.api<{ Status: string }[]>("GET", "/v1/nodes");
    if (node?.Status !== "ready") throw new Error("the node is not ready");
  });
  const stop = () => clearClient(client, join(config.data_dir, "alloc")).finally(client.stop);
  return clusterOf({ ...client, stop }, servers, running, data);
}

/** Outside dev mode, a client that shuts down leaves its tasks running and their directories mounted. */
const clearClient = (client: Agent, allocations: string) =>
  eventually(async () => {
    for (const { ID, Stop } of await client.api<{ ID: string; Stop: boolean }[]>("GET", "/v1/jobs")) {
      if (!Stop) await client.api("DELETE", `/v1/job/${encodeURIComponent(ID)}`);
    }
    await client.api("PUT", "/v1/client/gc");
    if ((await readdir(allocations)).length > 0) throw new Error("allocations are left");
  });

export async function startConsulCluster(tls: AgentTls): Promise<Cluster> {
  const data = await dataDirectory();
  const allPorts = await Promise.all(NAMES.map(() => freePorts("server", "serfLan", "serfWan", "peering")));
  const token = randomUUID();
  const common = (name: string) => ({
    acl: { tokens: { initial_management: token, agent: token } },
    node_name: name,
    data_dir: join(data, name),
    retry_join: allPorts.map(({ serfLan }) => onLoopback(serfLan)),
    retry_interval: "1s",
  });
  const servers = NAMES.map((name, index) => {
    const config = {
      ...common(name),
      server: true,
      bootstrap_expect: NAMES.length,
      ports: { grpc_tls: allPorts[index].peering },
      performance: { raft_multiplier: RAFT_MULTIPLIER },
    };
    const start = () => startConsul({ clustered: true, tls, ports: allPorts[index], config });
    return { raftAddress: onLoopback(allPorts[index].server), start };
  });
  const running = await Promise.all(servers.map(({ start }) => start()));
  const asManager = (agent: Agent) => ({
    ...agent,
    token,
    ...agentClient(agent.address, "X-Consul-Token", token, tls),
  });
  const joined = (agent: Agent, count: number) =>
    eventually(async () => {
      const nodes = await agent.api<{ Node: string }[]>("GET", "/v1/catalog/nodes");
      if (nodes.length < count) throw new Error(`only ${nodes.map(({ Node }) => Node)} joined:\n${agent.log()}`);
    });
  // An agent remembers for a while that it could not find a token, so none is asked before the token exists.
  await whenLogged(running, "initialized primary datacenter CA");
  await joined(asManager(running[0]), NAMES.length);
  const client = asManager(await startConsul({ clustered: true, tls, config: common("client") }));
  await joined(client, NAMES.length + 1);
  return clusterOf(client, servers, running, data);
}

function clusterOf(client: Agent, servers: Server[], running: Agent[], data: string): Cluster {
  let leader = -1;
  const findLeader = () =>
    eventually(async () => {
      type Member = { Address: string; Voter: boolean; Leader: boolean };
      const { Servers } = await client.api<{ Servers: Member[] }>("GET", "/v1/operator/raft/configuration");
      leader = servers.findIndex(({ raftAddress }) => Servers.some((s) => s.Leader && s.Address === raftAddress));
      if (leader < 0 || Servers.filter(({ Voter }) => Voter).length < servers.length) throw new Error("not whole yet");
    });
  return {
    ...client,
    findLeader,
    async killLeader() {
      const victim = leader;
      process.kill(running[victim].pid, "SIGKILL");
      await running[victim].stop();
      running[victim] = await servers[victim].start();
      await findLeader();
    },
    async stop() {
      await client.stop();
      await Promise.all(running.map((server) => server.stop()));
      await rm(data, { recursive: true, force: true }).catch(() => undefined);
    },
  };
}

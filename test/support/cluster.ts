/** Three servers and a client agent on loopback, with ACLs and HTTPS. Requests go to the client, as they often do. */

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { agentClient } from "../../scripts/agents/http.ts";
import { hasReadyNode } from "../../scripts/agents/nomad.ts";
import { messageOf } from "../../src/model/errors.ts";
import {
  type Agent,
  type AgentTls,
  type ConsulAgent,
  freePortsFor,
  startConsul,
  startNomad,
  startNomadClient,
} from "./agents.ts";
import { answersPeeringCalls } from "./consul-forwarding.ts";
import { eventually } from "./eventually.ts";

export interface Cluster extends Agent {
  /**
   * Kills the leader at once. The promise is kept when it has come back, and the cluster could lose another.
   * It comes back after the election, unless it `mayWinAgain`.
   */
  killLeader(options: { mayWinAgain: boolean }): Promise<void>;
  /** Notes who leads, so that `killLeader` need not ask. */
  findLeader(): Promise<void>;
}

const NAMES = ["one", "two", "three"];
/** Elections take a few seconds, and a loaded machine seldom causes one. */
const RAFT_MULTIPLIER = 3;

const RAFT = "/v1/operator/raft/configuration";
/** Far longer than an agent holds a request during an election. */
const SILENCE_MILLISECONDS = 20_000;
/** Shorter than a test's own wait around a request, so that the request's error is the one reported. */
const REQUEST_MILLISECONDS = 70_000;

const onLoopback = (port: number) => `127.0.0.1:${port}`;

/** A server that reaches itself takes that for a success and stops trying, so it is told only of the others. */
const joining = (gossipPorts: number[], own?: number) => ({
  retry_join: gossipPorts.filter((port) => port !== own).map(onLoopback),
  retry_interval: "1s",
});

/** Repeats an attempt until it succeeds. If it never does, the error has the end of each agent's log. */
const persist = <T>(what: string, agents: Agent[], attempt: () => Promise<T>, timeout?: number) =>
  eventually(attempt, { timeout }).catch((error) => {
    const logs = agents.map((agent) => `\n--- ${agent.address}\n${agent.log().slice(-3000)}`);
    throw new Error(`The cluster timed out waiting for ${what}: ${messageOf(error)}${logs.join("")}`);
  });

const until = (what: string, agents: Agent[], condition: () => unknown) =>
  persist(what, agents, async () => {
    if (!(await condition())) throw new Error("not yet");
  });

const failIfSilent = <T>(request: Promise<T>) =>
  Promise.race([
    request,
    sleep(SILENCE_MILLISECONDS, undefined, { ref: false }).then(() => Promise.reject(new Error("no answer"))),
  ]);

const untilLogged = (words: string, agents: Agent[]) =>
  until(`"${words}" in a log`, agents, () => agents.some((agent) => agent.log().includes(words)));

export async function startNomadCluster(tls: AgentTls): Promise<Cluster> {
  const allPorts = await Promise.all(NAMES.map(() => freePortsFor(["rpc", "serf"])));
  const raftAddresses = allPorts.map(({ rpc }) => onLoopback(rpc));
  const gossipPorts = allPorts.map(({ serf }) => serf);
  const servers = await Promise.all(
    allPorts.map((ports, index) => {
      const server = {
        bootstrap_expect: NAMES.length,
        num_schedulers: 1,
        raft_multiplier: RAFT_MULTIPLIER,
        server_join: joining(gossipPorts, ports.serf),
      };
      return startNomad({ clustered: true, client: false, tls, ports, config: { name: NAMES[index], server } });
    }),
  );
  // A client that finds no leader waits for a long time before it asks again.
  await untilLogged("initialized keyring", servers);

  const client = await startNomadClient(servers, { tls });
  await until("a ready node", [client, ...servers], async () => {
    // A bootstrap whose reply was lost is refused when it is sent again, so only the token's use tells.
    await client.fetch("POST", "/v1/acl/bootstrap", { BootstrapSecret: client.token }, "");
    return hasReadyNode(client);
  });
  return clusterOf(client, servers, raftAddresses);
}

export async function startConsulCluster(tls: AgentTls): Promise<Cluster> {
  const allPorts = await Promise.all(NAMES.map(() => freePortsFor(["server", "serfLan", "peering"])));
  const gossipPorts = allPorts.map(({ serfLan }) => serfLan);
  const token = randomUUID();
  const start = async (name: string, config = {}, ports: { serfLan?: number } = {}) => {
    const common = {
      acl: { tokens: { initial_management: token, agent: token } },
      node_name: name,
      // Neither a slow server nor one that is being restarted is declared failed, and taken out of the cluster.
      gossip_lan: { suspicion_mult: 120 },
      ...joining(gossipPorts, ports.serfLan),
    };
    const agent = await startConsul({ clustered: true, tls, ports, config: { ...common, ...config } });
    return { ...agent, token, ...agentClient(agent.address, "X-Consul-Token", token, tls) };
  };
  const server = { server: true, bootstrap_expect: NAMES.length, performance: { raft_multiplier: RAFT_MULTIPLIER } };
  const servers = await Promise.all(
    allPorts.map(({ peering, ...ports }, index) =>
      start(NAMES[index], { ...server, ports: { grpc_tls: peering } }, ports),
    ),
  );
  const knows = async (agent: Agent, count: number) =>
    (await agent.api<unknown[]>("GET", "/v1/catalog/nodes?stale")).length >= count;
  // An agent remembers for a while that it could not find a token, so none is asked before the token exists.
  await untilLogged("initialized primary datacenter CA", servers);
  for (const each of servers) await until("the servers' nodes", servers, () => knows(each, NAMES.length));
  const client = await start("client");
  await until("the client's node", [client, ...servers], () => knows(client, NAMES.length + 1));
  const raftAddresses = allPorts.map(({ server }) => onLoopback(server));
  const isSound = ({ ports }: ConsulAgent) => answersPeeringCalls(ports.server, SILENCE_MILLISECONDS);
  return clusterOf(client, servers, raftAddresses, isSound);
}

/** A restarted server is restarted again until it `isSound`. */
function clusterOf(
  client: Agent,
  servers: Agent[],
  raftAddresses: string[],
  isSound = async (_: Agent) => true,
): Cluster {
  let leader = -1;
  const untilLed = (what: string, isEnough: (voters: number) => boolean) =>
    until(what, servers, async () => {
      type Member = { Address: string; Voter: boolean; Leader: boolean };
      const { Servers } = await client.api<{ Servers: Member[] }>("GET", RAFT);
      leader = raftAddresses.indexOf(Servers.find(({ Leader }) => Leader)?.Address);
      return leader >= 0 && isEnough(Servers.filter(({ Voter }) => Voter).length);
    });
  const findLeader = () => untilLed("a leader and all voters", (voters) => voters === servers.length);
  /** A stalled machine can cause an election of its own, which the test's own requests have to outlast too. */
  const ask = <T>([method, path]: unknown[], send: () => Promise<T>) =>
    persist(`${method} ${path}`, [client, ...servers], () => failIfSilent(send()), REQUEST_MILLISECONDS);
  return {
    ...client,
    api: (...request) => ask(request, () => client.api(...request)),
    fetch: (...request) =>
      ask(request, async () => {
        const response = await client.fetch(...request);
        const refusal = response.status >= 500 ? await response.clone().text() : "";
        if (/leader/i.test(refusal)) throw new Error(refusal);
        return response;
      }),
    findLeader,
    async killLeader({ mayWinAgain }) {
      const victim = leader;
      await servers[victim].crash();
      if (!mayWinAgain) await untilLed("another leader", () => leader !== victim);
      // It is among the voters all along, but can pass a request on only once it has found the leader.
      const passesOn = async () => (await servers[victim].fetch("GET", RAFT, undefined, client.token)).ok;
      do {
        servers[victim] = await servers[victim].restart();
        await until("the restarted server", servers, passesOn);
      } while (!(await isSound(servers[victim])));
      await findLeader();
    },
    async stop() {
      await client.stop();
      await Promise.all(servers.map((server) => server.stop()));
    },
  };
}

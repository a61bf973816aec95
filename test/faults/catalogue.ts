/** The scenario of every resource type that a real server supports, but for the bootstraps, which work only once. */
import { startCsiPlugin } from "../nomad/volumes/csi/start.ts";
import { type Agent, freePort, useConsul, useNomad } from "../support/agents.ts";
import { fetchStored, type Scenario, type ScenarioFactory, scenariosIn } from "../support/lifecycle.ts";

export type Product = "nomad" | "consul";

export interface Entry {
  name: string;
  /** Everything that the scenario makes is named after `name`. */
  prepare(name: string): Promise<Scenario>;
}

const entriesOf = (agent: Agent, files: Parameters<typeof scenariosIn>[0]): Entry[] =>
  scenariosIn(files).map(({ name, load }) => ({
    name,
    prepare: async (named) => besideOthers(await (await load())(agent, named)),
  }));

/** A mesh that peers through gateways, and has none, would make the peering scenarios fail. */
function besideOthers(scenario: Scenario): Scenario {
  if (scenario.type !== "ConfigEntryMesh") return scenario;
  const rows = scenario.rows.map(({ inputs: { peering, ...inputs }, stored: { Peering, ...stored } }) => ({
    inputs,
    stored,
  }));
  return { ...scenario, rows };
}

const usePeer = async (datacenter: string) =>
  useConsul({ datacenter, config: { ports: { grpc_tls: await freePort() } } });

/** It starts what the scenarios need beside the agent. */
export async function useCatalogue(product: Product, agent: Agent): Promise<Entry[]> {
  if (product === "nomad") {
    await startCsiPlugin(agent);
    return entriesOf(agent, import.meta.glob(["../nomad/{*,volumes/csi}/scenarios/*.ts", "./scenarios/nomad/*.ts"]));
  }
  const peer = await usePeer("west");
  return [
    ...entriesOf(agent, import.meta.glob(["../consul/*/scenarios/*.ts", "./scenarios/consul/*.ts"])),
    { name: "peering", prepare: async (name) => peeringWith(peer)(agent, name) },
  ];
}

const peeringWith =
  (peer: Agent): ScenarioFactory =>
  async (agent, name) => {
    const { PeeringToken } = await peer.api<{ PeeringToken: string }>("POST", "/v1/peering/token", { PeerName: name });
    return {
      type: "Peering",
      rows: [{ inputs: { peerName: name, peeringToken: PeeringToken }, stored: { Name: name } }],
      stored: ({ id }) => fetchStored(agent, `/v1/peering/${id}`),
      drift: ({ id }) => agent.api("DELETE", `/v1/peering/${id}`),
    };
  };

/** A single agent with its catalogue, for the tests that need no cluster. */
export async function useSingle(product: Product) {
  const agent = await (product === "nomad" ? useNomad() : usePeer("dc1"));
  return { product, agent, entries: await useCatalogue(product, agent) };
}

import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const scenario: ScenarioFactory = (agent, name) => ({
  type: "Node",
  rows: [
    {
      inputs: { name, address: "192.0.2.1", meta: { rack: "a" }, token: agent.token },
      stored: { Address: "192.0.2.1", Meta: { rack: "a" } },
    },
    { inputs: { name, address: "192.0.2.2", datacenter: "dc1" }, stored: { Address: "192.0.2.2" } },
    { inputs: { name: `${name}-2`, address: "192.0.2.2" }, stored: { Node: `${name}-2` }, replaces: true },
  ],
  stored: async (known) => (await fetchStored(agent, `/v1/catalog/node/${known.name}`))?.Node,
  drift: () =>
    agent.api("PUT", "/v1/catalog/register", { Node: `${name}-2`, Address: "192.0.2.3", NodeMeta: { by: "hand" } }),
  importId: () => `${name}-2`,
});

export default scenario;

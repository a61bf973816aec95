import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const scenario: ScenarioFactory = (agent, name) => ({
  type: "AdminPartition",
  rows: [
    { inputs: { name }, stored: { Name: name } },
    {
      inputs: { name, description: "retail", disableGossip: true },
      stored: { Description: "retail", DisableGossip: true },
    },
  ],
  stored: () => fetchStored(agent, `/v1/partition/${name}`),
  drift: () => agent.api("PUT", `/v1/partition/${name}`, { Name: name }),
});

export default scenario;

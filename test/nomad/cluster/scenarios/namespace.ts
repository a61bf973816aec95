import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const scenario: ScenarioFactory = (agent, name) => ({
  type: "Namespace",
  rows: [
    { inputs: { name }, stored: { Name: name, Description: "" } },
    {
      inputs: {
        name,
        description: "Åsa's team",
        meta: { owner: "retail", "cost.centre": "7" },
        capabilities: { enabledTaskDrivers: ["raw_exec", "docker"], disabledNetworkModes: ["host"] },
      },
      stored: {
        Description: "Åsa's team",
        Meta: { owner: "retail", "cost.centre": "7" },
        Capabilities: { EnabledTaskDrivers: ["raw_exec", "docker"], DisabledNetworkModes: ["host"] },
      },
    },
    {
      inputs: { name: `${name}-2`, capabilities: { disabledTaskDrivers: ["exec"], enabledNetworkModes: ["bridge"] } },
      stored: { Name: `${name}-2`, Capabilities: { DisabledTaskDrivers: ["exec"], EnabledNetworkModes: ["bridge"] } },
      replaces: true,
    },
  ],
  stored: ({ id }) => fetchStored(agent, `/v1/namespace/${id}`),
  drift: ({ id }) => agent.api("PUT", `/v1/namespace/${id}`, { Name: id, Meta: { by: "hand" } }),
});

export default scenario;

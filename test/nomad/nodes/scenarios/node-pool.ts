import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const scenario: ScenarioFactory = (agent, name) => ({
  type: "NodePool",
  rows: [
    { inputs: { name }, stored: { Name: name, Description: "" } },
    {
      inputs: { name, description: "big machines", meta: { team: "data" }, nodeIdentityTtl: "90m" },
      stored: { Description: "big machines", Meta: { team: "data" }, NodeIdentityTTL: 5400e9 },
    },
    { inputs: { name: `${name}-2`, description: "moved" }, stored: { Name: `${name}-2`, Meta: null }, replaces: true },
  ],
  stored: ({ id }) => fetchStored(agent, `/v1/node/pool/${id}`),
  drift: ({ id }) => agent.api("PUT", `/v1/node/pool/${id}`, { Name: id, Meta: { by: "hand" } }),
});

export default scenario;

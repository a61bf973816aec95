import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const scenario: ScenarioFactory = (agent, name) => ({
  type: "AgentService",
  rows: [
    { inputs: { name, port: 80 }, stored: { Service: name, Port: 80 } },
    {
      inputs: { name, address: "192.0.2.1", port: 81, tags: ["b", "a"] },
      stored: { Address: "192.0.2.1", Port: 81, Tags: ["b", "a"] },
    },
    { inputs: { name: `${name}-2`, port: 81 }, stored: { Service: `${name}-2` }, replaces: true },
  ],
  stored: ({ id }) => fetchStored(agent, `/v1/agent/service/${id}`),
  drift: ({ id }) => agent.api("PUT", "/v1/agent/service/register", { Name: id, Port: 1 }),
  listedBy: false,
});

export default scenario;

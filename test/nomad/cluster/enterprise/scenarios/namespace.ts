import { fetchStored, type ScenarioFactory } from "../../../../support/lifecycle.ts";

const scenario: ScenarioFactory = (agent, name) => ({
  type: "Namespace",
  rows: [
    { inputs: { name }, stored: { NodePoolConfiguration: { Default: "default" } } },
    {
      inputs: {
        name,
        quota: "small",
        nodePoolConfig: { default: "gpu", alloweds: ["gpu", "big-*"] },
        vaultConfig: { default: "main", denieds: ["finance"] },
        consulConfig: { alloweds: ["edge"] },
      },
      stored: {
        Quota: "small",
        NodePoolConfiguration: { Default: "gpu", Allowed: ["gpu", "big-*"] },
        VaultConfiguration: { Default: "main", Denied: ["finance"] },
        ConsulConfiguration: { Allowed: ["edge"] },
      },
    },
  ],
  stored: ({ id }) => fetchStored(agent, `/v1/namespace/${id}`),
  drift: ({ id }) => agent.api("PUT", `/v1/namespace/${id}`, { Name: id, Quota: "small" }),
});

export default scenario;

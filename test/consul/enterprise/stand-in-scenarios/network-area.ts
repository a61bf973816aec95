import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const scenario: ScenarioFactory = (agent, name) => ({
  type: "NetworkArea",
  rows: [
    { inputs: { peerDatacenter: name }, stored: [{ PeerDatacenter: name, UseTLS: false }] },
    {
      inputs: { peerDatacenter: name, retryJoins: ["192.0.2.7"] },
      stored: [{ RetryJoin: ["192.0.2.7"] }],
      replaces: true,
    },
    {
      inputs: { peerDatacenter: name, retryJoins: ["192.0.2.7"], useTls: true, datacenter: "dc1" },
      stored: [{ UseTLS: true }],
    },
  ],
  stored: ({ id }) => fetchStored(agent, `/v1/operator/area/${id}`),
  drift: ({ id }) => agent.api("PUT", `/v1/operator/area/${id}`, { UseTLS: false }),
});

export default scenario;

import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const scenario: ScenarioFactory = (agent, name) => {
  // Only the other cluster would dial this address, and there is none.
  const inputs = { peerName: name, serverExternalAddresses: [new URL(agent.address).host] };
  return {
    type: "PeeringToken",
    rows: [
      { inputs, stored: { Name: name, State: "PENDING" } },
      { inputs: { ...inputs, meta: { env: "test" } }, stored: { Meta: { env: "test" } }, replaces: true },
    ],
    stored: ({ id }) => fetchStored(agent, `/v1/peering/${id}`),
    drift: ({ id }) => agent.api("DELETE", `/v1/peering/${id}`),
  };
};

export default scenario;

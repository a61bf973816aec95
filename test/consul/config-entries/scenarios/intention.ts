import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const scenario: ScenarioFactory = (agent, name) => {
  const last = { sourceName: "*", destinationName: `${name}-2`, action: "allow" };
  return {
    type: "Intention",
    rows: [
      {
        inputs: { sourceName: "kiosk", destinationName: name, action: "allow" },
        stored: { SourceName: "kiosk", DestinationName: name, Action: "allow" },
      },
      {
        inputs: {
          sourceName: "porter",
          sourceNamespace: "default",
          destinationName: name,
          destinationNamespace: "default",
          action: "deny",
          description: "closed",
          meta: { Ticket: "7" },
          datacenter: "dc1",
        },
        stored: {
          SourceName: "porter",
          SourceNS: "default",
          DestinationNS: "default",
          Action: "deny",
          Description: "closed",
          Meta: { Ticket: "7" },
        },
      },
      { inputs: last, stored: { SourceName: "*", DestinationName: `${name}-2` }, replaces: true },
    ],
    stored: ({ id }) => fetchStored(agent, `/v1/connect/intentions/${id}`, /Intention not found/),
    drift: ({ id }) => agent.api("PUT", `/v1/connect/intentions/${id}`, { ...last, action: "deny" }),
  };
};

export default scenario;

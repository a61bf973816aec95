import { fetchStored, type Known, type ScenarioFactory } from "../../../support/lifecycle.ts";
import { permissions, speakHttp } from "../support.ts";

const exact = ({ sourceName, destinationName, sourcePeer }: Known) =>
  `/v1/connect/intentions/exact?source=${sourcePeer ? `peer:${sourcePeer}/` : ""}${sourceName}&destination=${destinationName}`;

const scenario: ScenarioFactory = async (agent, name) => {
  await speakHttp(agent, name);
  const ends = { sourceName: "kiosk", destinationName: name };
  return {
    type: "ServiceIntention",
    rows: [
      { inputs: { ...ends, sourcePeer: "west", action: "allow" }, stored: { SourcePeer: "west", Action: "allow" } },
      { inputs: { ...ends, action: "deny" }, stored: { SourceName: "kiosk", Action: "deny" }, replaces: true },
      {
        inputs: { ...ends, description: "the till", permissions: permissions.inputs },
        stored: { Description: "the till", Permissions: permissions.stored },
      },
    ],
    stored: (known) => fetchStored(agent, exact(known)),
    drift: (known) => agent.api("PUT", exact(known), { Action: "allow" }),
  };
};

export default scenario;

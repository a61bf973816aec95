import type { ScenarioFactory } from "../../../support/lifecycle.ts";
import { entryScenario, permissions, speakHttp } from "../support.ts";

const scenario: ScenarioFactory = async (agent, name) => {
  await speakHttp(agent, name);
  return entryScenario(agent, "ConfigEntryServiceIntentions", "service-intentions", [
    {
      inputs: { name, sources: [{ name: "kiosk", action: "allow" }] },
      stored: { Sources: [{ Name: "kiosk", Action: "allow" }] },
    },
    {
      inputs: {
        name,
        sources: [
          { name: "*", action: "deny", precedence: 8 },
          { name: "kiosk", type: "consul", description: "the till", permissions: permissions.inputs },
          { name: "kiosk", peer: "west", action: "allow" },
        ],
      },
      stored: {
        Sources: [
          { Name: "kiosk", Type: "consul", Description: "the till", Permissions: permissions.stored },
          { Name: "kiosk", Peer: "west", Action: "allow" },
          { Name: "*", Action: "deny", Precedence: 8 },
        ],
      },
    },
  ]);
};

export default scenario;

import type { ScenarioFactory } from "../../../support/lifecycle.ts";
import { entryScenario } from "../support.ts";

const scenario: ScenarioFactory = (agent, name) =>
  entryScenario(agent, "ConfigEntryTerminatingGateway", "terminating-gateway", [
    { inputs: { name, services: [{ name: `${name}-bank` }] }, stored: { Services: [{ Name: `${name}-bank` }] } },
    {
      inputs: {
        name,
        services: [
          { name: `${name}-bank`, caFile: "ca.pem", certFile: "cert.pem", keyFile: "key.pem", sni: "bank.test" },
        ],
      },
      stored: {
        Services: [
          { Name: `${name}-bank`, CAFile: "ca.pem", CertFile: "cert.pem", KeyFile: "key.pem", SNI: "bank.test" },
        ],
      },
    },
  ]);

export default scenario;

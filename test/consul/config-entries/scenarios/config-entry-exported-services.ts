import type { ScenarioFactory } from "../../../support/lifecycle.ts";
import { entryScenario } from "../support.ts";

const scenario: ScenarioFactory = (agent, name) =>
  entryScenario(agent, "ConfigEntryExportedServices", "exported-services", [
    {
      inputs: { services: [{ name, consumers: [{ peer: "west" }] }] },
      stored: { Name: "default", Services: [{ Name: name, Consumers: [{ Peer: "west" }] }] },
    },
    {
      inputs: { services: [{ name, consumers: [{ peer: "west" }, { partition: "north" }] }] },
      stored: { Services: [{ Name: name, Consumers: [{ Peer: "west" }, { Partition: "north" }] }] },
    },
  ]);

export default scenario;

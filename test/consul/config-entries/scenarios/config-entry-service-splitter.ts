import type { ScenarioFactory } from "../../../support/lifecycle.ts";
import { entryScenario, headerChanges, putEntry, speakHttp } from "../support.ts";

const scenario: ScenarioFactory = async (agent, name) => {
  const next = `${name}-next`;
  await speakHttp(agent, name, next);
  await putEntry(agent, "service-resolver", next, { Subsets: { blue: {} } });
  return entryScenario(agent, "ConfigEntryServiceSplitter", "service-splitter", [
    {
      inputs: {
        name,
        splits: [
          { service: name, weight: 100 },
          { service: next, weight: 0, namespace: "team", partition: "north" },
        ],
      },
      stored: {
        Splits: [
          { Service: name, Weight: 100 },
          { Service: next, Weight: 0, Namespace: "team", Partition: "north" },
        ],
      },
    },
    {
      inputs: {
        name,
        splits: [
          { service: name, weight: 33.333 },
          { service: next, serviceSubset: "blue", weight: 66.667, ...headerChanges.inputs },
        ],
      },
      stored: {
        Splits: [
          { Service: name, Weight: 33.33 },
          { Service: next, ServiceSubset: "blue", Weight: 66.67, ...headerChanges.stored },
        ],
      },
    },
  ]);
};

export default scenario;

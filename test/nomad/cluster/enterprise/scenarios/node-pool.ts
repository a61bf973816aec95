import { fetchStored, type ScenarioFactory } from "../../../../support/lifecycle.ts";

const scenario: ScenarioFactory = (agent, name) => ({
  type: "NodePool",
  rows: [
    {
      inputs: { name, schedulerConfig: { schedulerAlgorithm: "spread", memoryOversubscription: "enabled" } },
      stored: { SchedulerConfiguration: { SchedulerAlgorithm: "spread", MemoryOversubscriptionEnabled: true } },
    },
    {
      inputs: { name, schedulerConfig: { memoryOversubscription: "disabled" } },
      stored: { SchedulerConfiguration: { MemoryOversubscriptionEnabled: false } },
    },
  ],
  stored: ({ id }) => fetchStored(agent, `/v1/node/pool/${id}`),
  drift: ({ id }) => agent.api("PUT", `/v1/node/pool/${id}`, { Name: id }),
});

export default scenario;

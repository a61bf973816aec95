import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";

const url = "/v1/operator/scheduler/configuration";

const scenario: ScenarioFactory = (agent) => ({
  type: "SchedulerConfig",
  rows: [
    {
      inputs: { schedulerAlgorithm: "spread", memoryOversubscriptionEnabled: true },
      stored: { SchedulerAlgorithm: "spread", MemoryOversubscriptionEnabled: true },
    },
    {
      inputs: {
        preemptionConfig: {
          batch_scheduler_enabled: true,
          service_scheduler_enabled: true,
          sysbatch_scheduler_enabled: true,
        },
      },
      stored: {
        SchedulerAlgorithm: "spread",
        MemoryOversubscriptionEnabled: true,
        PreemptionConfig: {
          BatchSchedulerEnabled: true,
          ServiceSchedulerEnabled: true,
          SysBatchSchedulerEnabled: true,
        },
      },
    },
    {
      inputs: {
        schedulerAlgorithm: "binpack",
        memoryOversubscriptionEnabled: false,
        preemptionConfig: { batch_scheduler_enabled: false, system_scheduler_enabled: true },
      },
      stored: {
        SchedulerAlgorithm: "binpack",
        MemoryOversubscriptionEnabled: false,
        PreemptionConfig: { BatchSchedulerEnabled: false, SystemSchedulerEnabled: true },
      },
    },
  ],
  stored: async () => (await fetchStored(agent, url)).SchedulerConfig,
  drift: () =>
    agent.api("PUT", url, { PreemptionConfig: { BatchSchedulerEnabled: true, SystemSchedulerEnabled: true } }),
  outlivesDelete: true,
});

export default scenario;

import { fromApi, toApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { mapValues } from "../../model/value.ts";
import type { NomadClient } from "../client/client.ts";
import { defineResource } from "../define.ts";

type Flags = Record<string, boolean>;

const PREEMPTION = {
  batch_scheduler_enabled: "BatchSchedulerEnabled",
  service_scheduler_enabled: "ServiceSchedulerEnabled",
  sysbatch_scheduler_enabled: "SysBatchSchedulerEnabled",
  system_scheduler_enabled: "SystemSchedulerEnabled",
};
const KEYS = Object.keys(PREEMPTION);

export const schedulerFields = {
  schedulerAlgorithm: f.string("How allocations are placed.").oneOf("binpack", "spread").default("binpack"),
  memoryOversubscriptionEnabled: f.boolean("Lets tasks exceed their reserved memory.").default(false),
  preemptionConfig: f
    .map(`Which schedulers may evict allocations: \`${KEYS.join("`, `")}\`. A key left out is false.`, f.boolean())
    .validate((flags) =>
      Object.keys(flags).every((key) => KEYS.includes(key)) ? undefined : `takes only the keys ${KEYS.join(", ")}`,
    )
    .convert<Flags>({
      toApi: (flags) =>
        Object.fromEntries(Object.entries(PREEMPTION).map(([key, name]) => [name, flags[key] ?? false])),
      fromApi: (flags) => mapValues(PREEMPTION, (name) => flags[name] ?? false),
    }),
};

const CONFIGURATION = "/v1/operator/scheduler/configuration";

export const readScheduler = async (client: NomadClient) =>
  (await client.get<{ SchedulerConfig: { ModifyIndex: number } }>(CONFIGURATION)).SchedulerConfig;

export const schedulerConfig = defineResource({
  name: "SchedulerConfig",
  description:
    "A region's scheduler settings. Those that it has no input for are kept, and deleting it changes nothing.",
  example: { schedulerAlgorithm: "spread", preemptionConfig: { system_scheduler_enabled: true } },
  importId: "nomad-scheduler-configuration-<region>",
  inputs: schedulerFields,

  // The state has all four flags, whichever of them the program names.
  diff({ preemptionConfig: wanted }, { preemptionConfig: old }, { changes }) {
    const differs = (key: string | number) => Boolean(wanted?.[key]) !== Boolean(old?.[key]);
    const isReal = ([input, key]: readonly (string | number)[]) =>
      input !== "preemptionConfig" || (key === undefined ? KEYS.some(differs) : differs(key));
    return { changes: changes.filter(({ path }) => isReal(path)) };
  },

  async write(config, { client, old }) {
    const id = old?.id ?? (await regionalId(client));
    const given = { MemoryOversubscriptionEnabled: false, PreemptionConfig: {}, ...toApi(schedulerFields, config) };
    while (true) {
      const live = await readScheduler(client);
      const body = { ...live, ...given };
      const reply = await client.put<{ Updated: boolean }>(CONFIGURATION, body, { query: { cas: live.ModifyIndex } });
      if (reply.Updated) return { id, ...fromApi(schedulerFields, body) };
    }
  },
  async read(_, { client }) {
    return fromApi(schedulerFields, await readScheduler(client));
  },
  delete: async () => undefined,
  list: async (_, { client }) => [{ id: await regionalId(client), name: "scheduler" }],
});

/** Only a federation needs the agent to be asked, which takes a further permission. */
async function regionalId(client: NomadClient): Promise<string> {
  const { region } = client.connection;
  const regions = region ? [region] : await client.get<string[]>("/v1/regions");
  const ofAgent = async () => (await client.get<{ config: { Region: string } }>("/v1/agent/self")).config.Region;
  return `nomad-scheduler-configuration-${regions.length === 1 ? regions[0] : await ofAgent()}`;
}

import { fromApi, toApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { asBag, mapValues, own } from "../../model/value.ts";
import type { NomadClient } from "../client/client.ts";
import { regionOf } from "../client/places.ts";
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
  schedulerAlgorithm: f.string("How allocations are placed.").oneOf("binpack", "spread").computed(),
  memoryOversubscriptionEnabled: f.boolean("Lets tasks exceed their reserved memory.").computed().keepsZero(),
  preemptionConfig: f
    .map(`Which schedulers may evict allocations: \`${KEYS.join("`, `")}\`.`, f.boolean())
    .computed()
    .validate((flags) =>
      Object.keys(flags).every((key) => KEYS.includes(key)) ? undefined : `takes only the keys ${KEYS.join(", ")}`,
    )
    .convert<Flags>({
      toApi: (flags) => Object.fromEntries(Object.entries(flags).map(([key, isOn]) => [own(PREEMPTION, key), isOn])),
      fromApi: (flags) => mapValues(PREEMPTION, (name) => flags[name] ?? false),
    }),
};

const inputs = {
  ...schedulerFields,
  nodeLimitForFeasibilityChecks: f
    .integer("How many feasible nodes are compared for a job with `spread` or `affinity`. Nomad takes 100 for 0.")
    .validate((limit) => (limit < 0 ? "must not be negative" : undefined))
    .computed()
    .optional()
    .keepsZero()
    .since("2.0.1")
    .addition(),
};

const ID_PREFIX = "nomad-scheduler-configuration-";
const idOf = async (client: NomadClient) => ID_PREFIX + (await regionOf(client));

const CONFIGURATION = "/v1/operator/scheduler/configuration";

export const readScheduler = async (client: NomadClient) =>
  (await client.get<{ SchedulerConfig: { ModifyIndex: number; PreemptionConfig?: Flags } }>(CONFIGURATION))
    .SchedulerConfig;

export const schedulerConfig = defineResource({
  name: "SchedulerConfig",
  description:
    "A region's scheduler settings. What the program leaves out stays as it is, and deleting it changes nothing.",
  example: { schedulerAlgorithm: "spread", preemptionConfig: { system_scheduler_enabled: true } },
  importId: `${ID_PREFIX}<region>`,
  importing: {
    isUntouched: ({ schedulerAlgorithm, memoryOversubscriptionEnabled, preemptionConfig = {} }) =>
      schedulerAlgorithm === "binpack" &&
      !memoryOversubscriptionEnabled &&
      Object.entries(preemptionConfig).every(([key, isOn]) => isOn === key.startsWith("system_")),
  },
  inputs,

  parseId: (id): { region?: string } => (id.startsWith(ID_PREFIX) ? { region: id.slice(ID_PREFIX.length) } : {}),
  identity: { regionOf: ({ region }) => region },
  // The state has all four flags, whichever of them the program names.
  diff: (_config, _old, { changes }) => ({ changes: changes.filter(({ kind }) => kind !== "delete") }),

  async write(_, { client, given }) {
    const { PreemptionConfig: flags, ...settings } = toApi(inputs, given);
    while (true) {
      const live = await readScheduler(client);
      const body = { ...live, ...settings, PreemptionConfig: { ...live.PreemptionConfig, ...asBag(flags) } };
      const reply = await client.put<{ Updated: boolean }>(CONFIGURATION, body, { query: { cas: live.ModifyIndex } });
      if (reply.Updated) return { id: await idOf(client), ...fromApi(inputs, body) };
    }
  },
  async read(_, { client }) {
    return fromApi(inputs, await readScheduler(client));
  },
  delete: async () => undefined,
  list: async (_, { client }) => [{ id: await idOf(client), name: "scheduler" }],
});

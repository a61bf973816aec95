import { ignoring } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import * as f from "../../model/fields.ts";
import { fromStored } from "../../model/ownership.ts";
import { toApiOver } from "../../model/unmodelled.ts";
import { readBack } from "../client/replication.ts";
import { defineResource } from "../define.ts";

export const poolScheduling = {
  schedulerAlgorithm: f.string("How allocations are placed; the cluster's way if unset.").oneOf("binpack", "spread"),
  memoryOversubscription: f
    .string("Whether tasks may exceed their reserved memory; the cluster's setting if unset.")
    .oneOf("enabled", "disabled")
    .api("MemoryOversubscriptionEnabled")
    .convert<boolean>({ toApi: (text) => text === "enabled", fromApi: (isOn) => (isOn ? "enabled" : "disabled") }),
};

export const poolFields = {
  description: f.string("What the pool is for."),
  meta: f.stringMap("Free-form labels."),
  nodeIdentityTtl: f.nanoseconds("How long its nodes' identities last.").since("1.11").computed(),
};

const inputs = {
  name: f.name("The pool's name.").replaces(),
  ...poolFields,
  schedulerConfig: f
    .object("Scheduling that differs from the cluster's.", poolScheduling)
    .since("Enterprise")
    .api("SchedulerConfiguration"),
};

const BUILT_IN = ["all", "default"];

export const poolUrl = (name: string): string => path`/v1/node/pool/${name}`;

export const nodePool = defineResource({
  name: "NodePool",
  description: "A group of client nodes that jobs can ask for.",
  example: { name: "gpu", description: "Machines with accelerators" },
  importId: "<name>",
  inputs,

  identity: { id: ({ name }) => name, builtIn: ({ name }) => BUILT_IN.includes(name), isGlobal: true },

  async write(pool, context) {
    const { client, old } = context;
    const url = poolUrl(pool.name);
    await client.put(url, toApiOver(inputs, pool, old && (await client.find<object>(url))));
    return readBack(context, inputs, url, pool);
  },
  read: async ({ id }, { client }) => fromStored(inputs, await client.find<object>(poolUrl(id))),
  async delete({ id }, { client }) {
    if (BUILT_IN.includes(id)) return;
    const retryWhile = {
      refusal: /has nodes|non-terminal/,
      seconds: 120,
      advice: "Stop its jobs and move its nodes to another pool first.",
    };
    await client.delete(poolUrl(id), { retryWhile }).catch(ignoring(/node pool .*not found/i));
  },
  async list(_, { client }) {
    const pools = await client.list<{ Name: string }>("/v1/node/pools");
    return pools.filter(({ Name }) => !BUILT_IN.includes(Name)).map(({ Name }) => ({ id: Name, name: Name }));
  },
});

import { ignoring } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import * as f from "../../model/fields.ts";
import { fromStored } from "../../model/ownership.ts";
import { toApiOver } from "../../model/unmodelled.ts";
import { defineResource } from "../define.ts";
import { type ApiNamespace, withoutQuota } from "./governance.ts";

const limit = (what: string) => f.integer(`The most ${what}. Zero is no limit, and a negative number allows none.`);

const resources = {
  cpu: limit("CPU, in MHz"),
  cores: limit("reserved cores"),
  memoryMb: limit("reserved memory, in MB"),
  memoryMaxMb: limit("memory with oversubscription, in MB"),
  devices: f
    .objectList("Limits on devices.", {
      name: f.string("The device, such as `nvidia/gpu`.").required(),
      count: f.integer("How many may be used."),
    })
    // A count of zero is sent too, so that no default takes its place.
    .convert({ toApi: (devices) => devices.map(({ name, count = 0 }) => ({ Name: name, Count: count })) }),
  storage: f.object("Limits on storage.", {
    variablesMb: limit("space for variables, in MB"),
    hostVolumesMb: limit("space for dynamic host volumes, in MB"),
  }),
};

const inputs = {
  name: f.name("The quota's name, by which namespaces refer to it.").replaces(),
  description: f.string("What the quota is for."),
  limits: f
    .objectSet("The limits, one for each region.", {
      region: f.string("The region.").required(),
      regionLimit: f
        .object("What may be used there.", {
          ...resources,
          nodePools: f.objectList("Limits within single node pools.", {
            nodePool: f.string("The pool's name.").required(),
            ...resources,
          }),
        })
        .required(),
    })
    .required()
    .keyedBy(({ region }) => region),
};

const quotaUrl = (name: string) => path`/v1/quota/${name}`;

export const quoteSpecification = defineResource({
  name: "QuoteSpecification",
  description: "A quota, which limits what the namespaces that name it may use.",
  since: "Enterprise",
  example: { name: "small", limits: [{ region: "global", regionLimit: { cpu: 2000, memoryMb: 4096 } }] },
  importId: "<name>",
  inputs,

  identity: { id: ({ name }) => name, isGlobal: true },

  async write(quota, { client, old }) {
    const live = old && (await client.find<object>(quotaUrl(old.id)));
    // This field is the older name of `variablesMb`, so its old value must not be sent with a new `variablesMb`.
    const limitsVariables = [quota, old].some((each) =>
      each?.limits.some(({ regionLimit }) => regionLimit.storage?.variablesMb),
    );
    await client.put("/v1/quota", toApiOver(inputs, quota, live, limitsVariables ? /^VariablesLimit$/ : undefined));
  },
  read: async ({ id }, { client }) => fromStored(inputs, await client.find<object>(quotaUrl(id))),
  async delete({ id }, { client }) {
    const limited = (await client.list<ApiNamespace>("/v1/namespaces")).filter(({ Quota }) => Quota === id);
    await withoutQuota(client, limited, () => client.delete(quotaUrl(id)).catch(ignoring(/quota.* not found/i)));
  },
  async list(_, { client }) {
    const quotas = await client.list<{ Name: string }>("/v1/quotas").catch(ignoring(501));
    return (quotas ?? []).map(({ Name }) => ({ id: Name, name: Name }));
  },
});

import { path } from "../../http/path.ts";
import { fromApi, toApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { fromStored } from "../../model/ownership.ts";
import { toApiOver } from "../../model/unmodelled.ts";
import type { ConsulClient } from "../client/client.ts";
import { defineResource } from "../define.ts";
import { type ApiTenant, createTenant, deleteTenant, findTenant, listTenants } from "./tenancy.ts";

const inputs = {
  name: f.name("The partition's name.").replaces(),
  description: f.string("What the partition is for."),
  disableGossip: f.boolean("Gives it no gossip pool, for a partition without client agents.").since("1.19"),
};

const abovePartitions = (client: ConsulClient) => client.at({ datacenter: client.scope.datacenter });

export const adminPartition = defineResource({
  name: "AdminPartition",
  description: "A tenant with its own agents and namespaces. Deleting it deletes all it holds.",
  since: "Enterprise",
  example: { name: "retail", description: "The retail division" },
  importId: "<name>",
  inputs,

  identity: { id: ({ name }) => name, builtIn: ({ name }) => name === "default", isGlobal: true },

  async create(partition, context) {
    const consul = abovePartitions(context.client);
    const created = await createTenant(consul, "partition", partition.name, toApi(inputs, partition), context);
    return fromApi(inputs, created);
  },
  async update(partition, { id }, { client }) {
    const consul = abovePartitions(client);
    const body = toApiOver(inputs, partition, await findTenant(consul, "partition", id));
    return fromApi(inputs, await consul.put<ApiTenant>(path`/v1/partition/${id}`, body));
  },
  read: async ({ id }, { client }) => fromStored(inputs, await findTenant(abovePartitions(client), "partition", id)),
  delete: ({ id }, context) => deleteTenant(abovePartitions(context.client), "partition", id, context),
  list: (_, { client }) => listTenants(abovePartitions(client), "partition"),
});

import { path } from "../../http/path.ts";
import { fromApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { defineFunction } from "../define.ts";
import { askedDatacenter, filter, queryFor, serviceQueryOptions } from "./query.ts";

const instance = {
  id: f.string("The instance's ID.").api("ServiceID"),
  name: f.string("The service's name.").api("ServiceName"),
  address: f.string("The instance's address, or else its node's.").api("ServiceAddress"),
  port: f.string("The instance's port.").api("ServicePort"),
  tags: f.stringList("The instance's tags, sorted.").api("ServiceTags"),
  meta: f.stringMap("The instance's metadata.").api("ServiceMeta"),
  enableTagOverride: f.string("`true` if others may change its tags, else `false`.").api("ServiceEnableTagOverride"),
  nodeId: f.string("The node's ID.").api("ID"),
  nodeName: f.string("The node's name.").api("Node"),
  nodeAddress: f.string("The node's address.").api("Address"),
  nodeMeta: f.stringMap("The node's metadata."),
  taggedAddresses: f.stringMap("The node's other addresses."),
  createIndex: f.string("The Raft index at which it was registered."),
  modifyIndex: f.string("The Raft index of its last change."),
};

export const getService = defineFunction({
  name: "getService",
  description: "Lists the instances of one service, healthy or not.",
  example: { name: "ledger", tag: "primary" },
  inputs: {
    name: f.string("The service's name.").required(),
    tag: f.string("A tag that the instances must have."),
    filter,
    datacenter: askedDatacenter,
    queryOptions: serviceQueryOptions,
  },
  outputs: { services: f.objectList("The instances.", instance) },

  async call({ name, tag = "", filter, queryOptions, ...scope }, { client }) {
    const { consul, datacenter, query, holdMilliseconds } = await queryFor(client.in(scope), queryOptions);
    const options = { query: { ...query, tag, filter }, holdMilliseconds };
    const services = (await consul.list<object>(path`/v1/catalog/service/${name}`, options))
      .map((found) => fromApi(instance, found))
      .map((found) => ({ ...found, address: found.address || found.nodeAddress, tags: found.tags?.sort() }));
    return { id: `catalog-service-${datacenter}-"${name}"-"${tag}"`, datacenter, tag, services };
  },
});

export const getCatalogService = { ...getService, name: "getCatalogService", deprecated: "Use getService instead." };

import { path } from "../../http/path.ts";
import { poller } from "../../http/poll.ts";
import { fromApi } from "../../model/api.ts";
import { milliseconds } from "../../model/duration.ts";
import * as f from "../../model/fields.ts";
import { defineFunction } from "../define.ts";
import { askedDatacenter, filter, metaFilters, near, nodeFields, nodeMeta } from "./query.ts";

const result = {
  nodes: f
    .single("The instance's node.", { ...nodeFields, datacenter: f.string("The node's datacenter.") })
    .api("Node"),
  services: f
    .single("The instance.", {
      id: f.string("The instance's ID."),
      name: f.string("The service's name.").api("Service"),
      address: f.string("The instance's address, which is empty where it is the node's."),
      port: f.integer("The instance's port."),
      tags: f.stringList("The instance's tags."),
      meta: f.stringMap("The instance's metadata."),
    })
    .api("Service"),
  checks: f.objectList("The checks of the instance and of its node.", {
    id: f.string("The check's ID.").api("CheckID"),
    name: f.string("The check's name."),
    node: f.string("The node's name."),
    status: f.string("`passing`, `warning` or `critical`."),
    notes: f.string("Text for people."),
    output: f.string("What its last run gave."),
    serviceId: f.string("The instance's ID, or nothing for a check of the node."),
    serviceName: f.string("The service's name."),
    serviceTags: f.stringList("The instance's tags."),
  }),
};

export const getServiceHealth = defineFunction({
  name: "getServiceHealth",
  description: "Lists the instances of one service with their health, and can wait for a healthy one.",
  example: { name: "ledger", waitFor: "1m" },
  inputs: {
    name: f.string("The service's name.").required(),
    passing: f.boolean("Gives only instances whose checks all pass.").default(true),
    waitFor: f.duration("How long to wait for a passing instance before failing. It needs `passing`."),
    tag: f.string("A tag that the instances must have."),
    nodeMeta,
    filter,
    near,
    datacenter: askedDatacenter,
  },
  outputs: { results: f.objectList("The instances.", result) },

  async call({ name, passing, waitFor, tag = "", nodeMeta, filter, near, ...scope }, context) {
    const consul = context.client.in(scope);
    const query = { passing, tag, filter, near, "node-meta": metaFilters(nodeMeta) };
    const look = () => consul.list<object>(path`/v1/health/service/${name}`, { query });
    const pause = poller(context, milliseconds(waitFor) / 1000);
    let found = await look();
    while (passing && waitFor && found.length === 0) {
      if (!(await pause(`"${name}" has no healthy instance`))) {
        throw new Error(`no instance of "${name}" passed its checks within ${waitFor}`);
      }
      found = await look();
    }
    const datacenter = await consul.datacenter();
    const results = found.map((entry) => fromApi(result, entry));
    return { id: `service-health-${datacenter}-"${name}"-"${tag}"`, datacenter, tag, results };
  },
});

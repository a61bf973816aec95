import { path } from "../../http/path.ts";
import { fromApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { filter, namespaceOf, optionalNamespace } from "../client/lookup.ts";
import { defineFunction } from "../define.ts";

const registration = {
  id: f.string("The registration's ID."),
  address: f.string("The instance's address."),
  port: f.integer("Its port."),
  tags: f.stringList("Its tags."),
  namespace: f.string("Its namespace."),
  datacenter: f.string("Its datacenter."),
  nodeId: f.string("Its node."),
  jobId: f.string("Its job."),
  allocId: f.string("Its allocation."),
  createIndex: f.integer("The Raft index of its creation."),
  modifyIndex: f.integer("The Raft index of its last change."),
};

export const getService = defineFunction({
  name: "getService",
  description: "Lists the instances of a service in Nomad's own service discovery.",
  addition: true,
  example: { serviceName: "web" },
  inputs: {
    serviceName: f.string("The service's name.").required(),
    namespace: optionalNamespace.computed(),
    filter,
    choose: f.string("`<count>|<key>` picks that many instances, and the same ones for the same key."),
  },
  outputs: { registrations: f.objectList("The instances; none for a service that is not running.", registration) },

  async call({ serviceName, namespace: given, filter, choose }, { client }) {
    const namespace = namespaceOf(client, given);
    const query = { namespace, filter, choose };
    const found = await client.list<object>(path`/v1/service/${serviceName}`, { query });
    return { namespace, registrations: found.map((instance) => fromApi(registration, instance)) };
  },
});

import * as f from "../../model/fields.ts";
import { filter, getAll, namespaceOf, optionalNamespace } from "../client/lookup.ts";
import { defineFunction } from "../define.ts";

const allocation = {
  id: f.string("The allocation's ID."),
  name: f.string("Its name, such as `web.app[0]`."),
  namespace: f.string("Its namespace."),
  evalId: f.string("The evaluation that made it."),
  nodeId: f.string("The ID of its node."),
  nodeName: f.string("The name of its node."),
  jobId: f.string("Its job."),
  jobType: f.string("The type of that job."),
  jobVersion: f.integer("The version of that job."),
  taskGroup: f.string("Its group."),
  desiredStatus: f.string("What the servers want: `run`, `stop` or `evict`."),
  clientStatus: f.string("What its node reports, such as `running`."),
  followupEvalId: f.string("The evaluation that will reschedule it."),
  nextAllocation: f.string("The allocation that replaced it."),
  preemptedByAllocation: f.string("The allocation that evicted it."),
  createIndex: f.integer("The Raft index of its creation."),
  modifyIndex: f.integer("The Raft index of its last change."),
  createTime: f.integer("When it was made, in nanoseconds since 1970."),
  modifyTime: f.integer("When it last changed, in nanoseconds since 1970."),
};

export const getAllocations = defineFunction({
  name: "getAllocations",
  description: "Lists allocations. The namespace `*` is all of them.",
  example: { filter: 'JobID == "web"' },
  inputs: {
    prefix: f.string("Keeps the allocations whose ID starts with this even number of digits."),
    filter,
    namespace: optionalNamespace,
  },
  outputs: { allocations: f.objectList("The allocations.", allocation) },

  async call({ prefix, filter, namespace }, { client }) {
    const query = { prefix, filter, namespace: namespaceOf(client, namespace), task_states: "false" };
    return { allocations: await getAll(client, allocation, "/v1/allocations", query) };
  },
});

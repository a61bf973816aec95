import { ignoring } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import { fromApi, toApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { port } from "../catalog/instance.ts";
import { defineResource } from "../define.ts";
import { refuseUnreachable } from "../names.ts";

const inputs = {
  name: f.name("The service's name, which is also its ID.").replaces().api("Service"),
  address: f.string("The service's address, where it is not the agent's.").computed(),
  port,
  tags: f.stringList("The service's tags."),
};

const unknownService = ignoring(/^unknown service/i);

export const agentService = defineResource({
  name: "AgentService",
  description: "A service registered with the agent that the provider talks to.",
  deprecated: "Use Service, or the agent's own configuration, instead.",
  example: { name: "ledger", port: 5432 },
  importId: "<service ID>",
  inputs,

  id: ({ name }) => name,

  async write({ name, ...service }, { client, old }) {
    refuseUnreachable(name);
    await client.put("/v1/agent/service/register", { ...toApi(inputs, service), ID: old?.id ?? name, Name: name });
    return { address: service.address ?? "" };
  },
  read: async ({ id }, { client }) =>
    fromApi(inputs, await client.get<object>(path`/v1/agent/service/${id}`).catch(unknownService)),
  delete: ({ id }, { client }) => client.put(path`/v1/agent/service/deregister/${id}`).catch(unknownService),
  list: async () => [],
});

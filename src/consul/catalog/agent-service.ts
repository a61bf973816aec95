import { ignoring } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import { fromApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { asBag, type Bag, mapValues } from "../../model/value.ts";
import type { ConsulClient } from "../client/client.ts";
import { refuseUnreachable } from "../client/names.ts";
import { defineResource } from "../define.ts";
import type { ApiService } from "./api.ts";
import { port, registration, withOnePortField } from "./instance.ts";

const inputs = {
  name: f.name("The service's name, which is also its ID.").replaces().api("Service"),
  address: f.string("The service's address, where it is not the agent's.").computed(),
  port,
  tags: f.stringList("The service's tags."),
};

const unknownService = ignoring(/^unknown service/i);

type ApiAgentService = ApiService & Bag;

const findService = (client: ConsulClient, id: string) =>
  client.get<ApiAgentService>(path`/v1/agent/service/${id}`).catch(unknownService);

function withoutDerivedAddresses(live: ApiAgentService): ApiAgentService {
  // The agent derives these from the address and port, but only where they are missing.
  const isDerived = (tag: string, { Address, Port }: Bag) =>
    /^[lw]an_ipv[46]$/.test(tag) && Address === live.Address && Port === live.Port;
  const TaggedAddresses = mapValues(asBag(live.TaggedAddresses), (at, tag) =>
    isDerived(tag, asBag(at)) ? undefined : at,
  );
  return { ...live, TaggedAddresses };
}

export const agentService = defineResource({
  name: "AgentService",
  description: "A service registered with the agent that the provider talks to.",
  deprecated: "Use Service, or the agent's own configuration, instead.",
  example: { name: "ledger", port: 5432 },
  importId: "<service ID>",
  importing: { partOf: "the agent" },
  inputs,

  identity: { id: ({ name }) => name },

  async write({ name, ...service }, { client, old }) {
    refuseUnreachable(name);
    const live = old && (await findService(client, old.id));
    const body = {
      ...registration(inputs, service, live && withoutDerivedAddresses(live)),
      ID: old?.id ?? name,
      Name: name,
    };
    await client.put("/v1/agent/service/register", body);
    // The agent keeps the token, to sync the service to the catalog and to remove it from there.
    await client.connection.authentication.retain();
    return { address: service.address ?? "" };
  },
  async read({ id }, { client }) {
    const live = await findService(client, id);
    return live && fromApi(inputs, withOnePortField(live));
  },
  delete: ({ id }, { client }) => client.put(path`/v1/agent/service/deregister/${id}`).catch(unknownService),
  list: async () => [],
});

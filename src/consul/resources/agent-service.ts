import { ignoring } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import { fromApi, toApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { asBag, type Bag, mapValues } from "../../model/value.ts";
import { port } from "../catalog/instance.ts";
import type { ConsulClient } from "../client.ts";
import { defineResource } from "../define.ts";
import { refuseUnreachable } from "../names.ts";

const inputs = {
  name: f.name("The service's name, which is also its ID.").replaces().api("Service"),
  address: f.string("The service's address, where it is not the agent's.").computed(),
  port,
  tags: f.stringList("The service's tags."),
};

const unknownService = ignoring(/^unknown service/i);

const findService = (client: ConsulClient, id: string) =>
  client.get<Bag>(path`/v1/agent/service/${id}`).catch(unknownService);

/** What an imported service may have that no input describes, and that registering again would erase. */
function unmodelled({ Kind, Meta, Weights, EnableTagOverride, Connect, Locality, ...live }: Bag): Bag {
  // The agent derives these from the address and port, but only where they are missing.
  const isDerived = (tag: string, { Address, Port }: Bag) =>
    /^[lw]an_ipv[46]$/.test(tag) && Address === live.Address && Port === live.Port;
  const TaggedAddresses = mapValues(asBag(live.TaggedAddresses), (at, tag) =>
    isDerived(tag, asBag(at)) ? undefined : at,
  );
  return { Kind, Meta, Weights, EnableTagOverride, Connect, Locality, Proxy: live.Proxy, TaggedAddresses };
}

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
    const live = old && (await findService(client, old.id));
    const body = { ...(live && unmodelled(live)), ...toApi(inputs, service), ID: old?.id ?? name, Name: name };
    await client.put("/v1/agent/service/register", body);
    return { address: service.address ?? "" };
  },
  read: async ({ id }, { client }) => fromApi(inputs, await findService(client, id)),
  delete: ({ id }, { client }) => client.put(path`/v1/agent/service/deregister/${id}`).catch(unknownService),
  list: async () => [],
});

import { fromApi, toApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { inRecordedScope } from "../client/own-token.ts";
import { datacenter, token } from "../client/scope.ts";
import { defineResource } from "../define.ts";
import * as catalog from "./api.ts";
import { port } from "./instance.ts";

const service = {
  name: f.string("The service's name.").required().api("Service").validate(catalog.notEmpty),
  id: f.string("This instance's ID on the node. The default is the name."),
  address: f.string("The service's address, where it is not the node's."),
  port,
  tags: f.stringSet("The service's tags."),
};

const idOf = ({ id, name }: { id?: string; name: string }) => id || name;

export const catalogEntry = defineResource({
  name: "CatalogEntry",
  description: "A catalog node together with services on it. Deleting it removes the whole node.",
  deprecated: "Use Node and Service instead.",
  example: { node: "db-1", address: "192.0.2.10", services: [{ name: "ledger", port: 5432 }] },
  importId: "<node name>",
  inputs: {
    node: f.string("The node's name.").required().replaces().validate(catalog.notEmpty),
    address: f.string("The node's IP address or host name.").required().validate(catalog.notEmpty),
    services: f.objectSet("The services on the node.", service).keyedBy(idOf),
    datacenter,
    token,
  },

  id: ({ node, address, services = [] }) => `${node}-${address}-[${services.map(idOf).sort().join(",")}]`,
  check: ({ services = [] }) => [
    new Set(services.map(idOf).map(catalog.caseless)).size < services.length && "services has the same ID twice",
  ],

  diff({ services = [] }, old, { changes }) {
    // An ID that is left out is the same as one that repeats the name.
    const recorded = new Set(old.services?.map(idOf));
    const isRecorded = services.map((each) => recorded.has(idOf(each)));
    return { changes: changes.filter(({ path }) => path[2] !== "id" || !isRecorded[Number(path[1])]) };
  },

  async write(entry, { client, old, ownership, checkpoint }) {
    const { node, address } = entry;
    const consul = client.in(entry);
    const services = entry.services?.map((each) => ({ ...each, id: idOf(each) })) ?? [];
    ownership.claim(catalog.nodeIdentity(entry, node));
    await catalog.registerNode(consul, node, address, (await catalog.findNode(consul, node))?.node);

    const reached = new Map(old?.services?.map((each) => [idOf(each), each]));
    const record = () => checkpoint({ services: [...reached.values()] });
    record();
    for (const each of services) {
      ownership.claim(catalog.serviceIdentity(entry, node, each.id));
      await catalog.register(consul, { Node: node, SkipNodeUpdate: true, Service: toApi(service, each) });
      reached.set(each.id, each);
      record();
    }
    for (const ServiceID of reached.keys()) {
      const stays = services.some(({ id }) => catalog.caseless(id) === catalog.caseless(ServiceID));
      if (stays || ownership.hasSuccessor(catalog.serviceIdentity(entry, node, ServiceID))) continue;
      await catalog.deregister(consul, node, { ServiceID });
    }
    return { services };
  },
  async read(known, context) {
    const node = known.node ?? known.id;
    const ids = known.services?.map(idOf) ?? [];
    const live = await inRecordedScope(known, context, (consul) => catalog.findNode(consul, node, ids));
    if (!live) return undefined;
    // Other services may share the node. Only an import takes them all.
    const own = [...live.services.values()].filter(({ ID }) => !known.node || ids.includes(ID));
    return { node, address: live.node.Address, services: own.map((each) => fromApi(service, each)) };
  },
  delete: (old, context) =>
    inRecordedScope(old, context, async (consul) => {
      const { ownership } = context;
      if (!ownership.hasSuccessor(catalog.nodeIdentity(old, old.node))) return catalog.deregister(consul, old.node);
      for (const ServiceID of old.services?.map(idOf) ?? []) {
        if (ownership.hasSuccessor(catalog.serviceIdentity(old, old.node, ServiceID))) continue;
        await catalog.deregister(consul, old.node, { ServiceID });
      }
    }),
  list: async () => [],
});

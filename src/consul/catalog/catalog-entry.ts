import { fromApi } from "../../model/api.ts";
import type { ResourceContext } from "../../model/context.ts";
import type { Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import { createIndexOf } from "../../model/ownership.ts";
import type { ConsulClient } from "../client/client.ts";
import { inRecordedScope } from "../client/own-token.ts";
import { datacenter, token } from "../client/scope.ts";
import { defineResource } from "../define.ts";
import * as catalog from "./api.ts";
import { port, registration, withOnePortField } from "./instance.ts";

const service = {
  name: f.string("The service's name.").required().api("Service").validate(catalog.notEmpty),
  id: f.string("This instance's ID on the node. The default is the name."),
  address: f.string("The service's address, where it is not the node's."),
  port,
  tags: f.stringSet("The service's tags."),
};

const idOf = ({ id, name }: { id?: string; name: string }) => id || name;

const inputs = {
  node: f.string("The node's name.").required().replaces().validate(catalog.notEmpty),
  address: f.string("The node's IP address or host name.").required().validate(catalog.notEmpty),
  services: f.objectSet("The services on the node.", service).keyedBy(idOf),
  datacenter,
  token,
};

type Entry = Values<typeof inputs>;
type EntryContext = ResourceContext<ConsulClient, unknown>;

const entryId = ({ node, address, services = [] }: Entry) =>
  `${node}-${address}-[${services.map(idOf).sort().join(",")}]`;
const nameOf = (entry: Entry, serviceId: string) => catalog.nameOnNode(entry, entry.node, "service", serviceId);

async function read(known: Partial<Entry> & { id: string }, context: EntryContext) {
  const node = known.node ?? known.id;
  const ids = known.services?.map(idOf) ?? [];
  const live = await inRecordedScope(known, context, (consul) => catalog.findNode(consul, node, ids));
  if (!live) return undefined;
  // Other services may share the node. Only an import records them all.
  const own = [...live.services.values()].filter(({ ID }) => !known.node || ids.includes(ID));
  const services = own.map((each) => fromApi(service, withOnePortField(each)));
  return { node, address: live.node.Address, services, createIndex: createIndexOf(live.node) };
}

/** Refuses the wanted services that are someone else's, and gives the IDs of those to remove. */
async function planServices(
  entry: Entry,
  services: { recorded?: Entry["services"]; wanted?: Entry["services"]; live: Iterable<string> },
  { ownership }: EntryContext,
): Promise<string[]> {
  const keysOf = (listed: Entry["services"] = []) => new Set(listed.map(idOf).map(catalog.caseless));
  const live = new Map(Array.from(services.live, (id) => [catalog.caseless(id), id]));
  const { removed } = await ownership.plan({
    recorded: keysOf(services.recorded),
    wanted: keysOf(services.wanted),
    live,
    namesOf: (id) => [nameOf(entry, id)],
    describe: ([id = ""]) => ({ what: `the service "${live.get(id)}"`, importId: `${entry.node}/${live.get(id)}` }),
  });
  return removed.flatMap((id) => live.get(id) ?? []);
}

export const catalogEntry = defineResource({
  name: "CatalogEntry",
  description:
    "A catalog node together with services on it. Deleting it removes those, and the node unless others have services on it.",
  deprecated: "Use Node and Service instead.",
  example: { node: "db-1", address: "192.0.2.10", services: [{ name: "ledger", port: 5432 }] },
  importId: "<node name>",
  importing: { partOf: "Node and Service" },
  inputs,

  identity: {
    id: entryId,
    // The entry's services are removed even when another resource has taken over the node.
    owns: () => undefined,
    parts: (entry) => [
      catalog.nodeName(entry, entry.node),
      ...(entry.services ?? []).map((each) => nameOf(entry, idOf(each))),
    ],
    async find(entry, context) {
      const live = await read({ ...entry, id: entry.node }, context);
      return live && { ...live, id: entryId(entry), names: [catalog.nodeName(entry, entry.node)] };
    },
  },
  importIdOf: ({ node }) => node,
  check: ({ services = [] }) => [
    new Set(services.map(idOf).map(catalog.caseless)).size < services.length && "services has the same ID twice",
  ],

  diff({ services = [] }, old, { changes }) {
    // An ID that is left out is the same as one that repeats the name.
    const recorded = new Set(old.services?.map(idOf));
    const isRecorded = services.map((each) => recorded.has(idOf(each)));
    return { changes: changes.filter(({ path }) => path[2] !== "id" || !isRecorded[Number(path[1])]) };
  },

  async write(entry, context) {
    const { client, old, checkpoint } = context;
    const { node, address } = entry;
    const consul = client.in(entry);
    const services = entry.services?.map((each) => ({ ...each, id: idOf(each) })) ?? [];
    const reached = new Map(old?.services?.map((each) => [catalog.caseless(idOf(each)), each]));
    const live = old && (await catalog.findNode(consul, node, old.services?.map(idOf)));
    const held = { recorded: old?.services, wanted: services, live: live?.services.keys() ?? [] };
    const removed = await planServices(entry, held, context);
    await (old ? catalog.registerNode(consul, node, address, live?.node) : catalog.createNode(consul, node, address));

    const record = () => checkpoint({ services: [...reached.values()] });
    record();
    for (const each of services) {
      const Service = registration(service, each, live?.services.get(each.id));
      const key = catalog.caseless(each.id);
      // A request that fails may have been applied, and the next run would take that service for someone else's.
      if (!reached.has(key)) checkpoint({ services: [...reached.values(), each] });
      await catalog.register(consul, { Node: node, SkipNodeUpdate: true, Service });
      reached.set(key, each);
      record();
    }
    for (const ServiceID of removed) await catalog.deregister(consul, node, { ServiceID });
    return { services };
  },
  read,
  delete: (old, context) =>
    inRecordedScope(old, context, async (consul) => {
      const held = { recorded: old.services, live: old.services?.map(idOf) ?? [] };
      for (const ServiceID of await planServices(old, held, context))
        await catalog.deregister(consul, old.node, { ServiceID });
      if (!context.ownership.keeperOf(catalog.nodeName(old, old.node)))
        await catalog.removeNode(consul, old.node, context);
    }),
  list: async () => [],
});

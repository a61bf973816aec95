import { fromApi, toApi } from "../../model/api.ts";
import type { Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import { AlreadyExists, createIndexOf } from "../../model/ownership.ts";
import { toApiOver } from "../../model/unmodelled.ts";
import { type Bag, mapValues } from "../../model/value.ts";
import { namespace, partition } from "../client/scope.ts";
import { defineResource } from "../define.ts";
import { relativeTo } from "./body.ts";
import { enterprise } from "./fields.ts";
import { rules } from "./intention-fields.ts";
import { tenancyFilters } from "./lifecycle.ts";
import type { Location } from "./location.ts";
import { nameOfEntry } from "./location.ts";
import { editSources, INTENTIONS, keepSources, nameOfSource, SET_BY_CONSUL, sourcesOf } from "./sources.ts";
import { findEntry, listIfSupported, locationOf } from "./store.ts";

const source = {
  sourceName: f.string("The calling service, or `*` for any.").required().replaces().api("Name"),
  sourceNamespace: enterprise("Its namespace, where it is not the destination's.").replaces().api("Namespace"),
  sourcePartition: enterprise("Its admin partition, where it is not the destination's.").replaces().api("Partition"),
  sourcePeer: f.string("The peer that it runs in.").replaces().api("Peer"),
  sourceSamenessGroup: f
    .string("The sameness group that it runs in.")
    .since("Enterprise 1.16")
    .replaces()
    .api("SamenessGroup"),
};

const ends = {
  ...source,
  destinationName: f.string("The called service, or `*` for any.").required().replaces().local(),
  destinationNamespace: namespace.describe("Its namespace."),
  destinationPartition: partition.describe("Its admin partition."),
};

type Ends = Values<typeof ends>;

const destinationOf = (intention: Ends): Location => ({
  kind: INTENTIONS,
  name: intention.destinationName,
  namespace: intention.destinationNamespace,
  partition: intention.destinationPartition,
});

const nameOf = (intention: Ends) => nameOfSource(destinationOf(intention), toApi(source, intention));

const isSourceOf = (intention: Ends) => (candidate: Bag) =>
  nameOfSource(destinationOf(intention), candidate) === nameOf(intention);

function formatId({ sourceName, destinationName, ...rest }: Ends & Bag): string {
  const isImplied = (key: string) => !rest[key] || (key.startsWith("destination") && rest[key] === "default");
  const others = new URLSearchParams(mapValues(ends, (_, key) => (isImplied(key) ? undefined : String(rest[key]))));
  return [sourceName, destinationName].map(encodeURIComponent).join("/") + (others.size > 0 ? `?${others}` : "");
}

function parseId(id: string): Ends {
  const [, sourceName, destinationName, query] = /^([^/?]+)\/([^/?]+)(?:\?(.*))?$/.exec(id) ?? [];
  const others = Object.fromEntries(new URLSearchParams(query));
  if (!sourceName || !destinationName || Object.keys(others).some((key) => !Object.hasOwn(ends, key))) {
    throw new Error(`"${id}" does not name an intention`);
  }
  try {
    return {
      ...others,
      sourceName: decodeURIComponent(sourceName),
      destinationName: decodeURIComponent(destinationName),
    };
  } catch {
    throw new Error('a "%" in a name must be written as "%25"');
  }
}

export const serviceIntention = defineResource({
  name: "ServiceIntention",
  description: "What one service may do to another. Other intentions towards the same service are left alone.",
  addition: true,
  example: { sourceName: "web", destinationName: "shop", action: "allow" },
  importId: "<source>/<destination>[?sourcePeer=<peer>&…]",
  importing: { insteadOf: ["ConfigEntryServiceIntentions", "Intention"] },
  inputs: { ...ends, ...rules },
  filters: tenancyFilters,

  check: ({ action, permissions = [], sourceName, destinationName }) => [
    Boolean(action) === permissions.length > 0 && "give either action or permissions",
    !(sourceName && destinationName) && "sourceName and destinationName must not be empty",
  ],
  identity: {
    id: formatId,
    owns: nameOf,
    partOf: (intention) => nameOfEntry(destinationOf(intention)),
    isGlobal: true,
  },
  parseId,

  write: (intention, context) =>
    editSources(
      context,
      destinationOf(intention),
      (sources) => {
        const others = sources.filter((candidate) => !isSourceOf(intention)(candidate));
        if (!context.old && others.length < sources.length) throw new AlreadyExists("someone else has just made it");
        const legacy = others.filter(({ LegacyID }) => LegacyID).map(({ Name }) => Name);
        if (legacy.length > 0) {
          context.log.warn(`The intentions from ${legacy.join(", ")} stay in force, but lose their legacy IDs.`);
        }
        const live = sources.find(isSourceOf(intention));
        return [...others, toApiOver({ ...source, ...rules }, intention, live, SET_BY_CONSUL)];
      },
      { hasLanded: context.lookUp, onAccepted: () => context.checkpoint({}) },
    ),

  async read(intention, { client, readOnce }) {
    const destination = destinationOf(intention);
    const { sources, createIndex } = await readOnce(JSON.stringify([client.scope, destination]), async () => {
      const entry = await findEntry(client, destination);
      const sources = new Map(sourcesOf(entry).map((each) => [nameOfSource(destination, each), each]));
      return { sources, createIndex: entry && createIndexOf(entry) };
    });
    const live = fromApi(rules, sources.get(nameOf(intention)));
    return live && { ...live, createIndex };
  },

  delete: (old, context) => keepSources(context, destinationOf(old), (candidate) => !isSourceOf(old)(candidate)),

  async list(tenancy, { client }) {
    const entries = await listIfSupported(client.in(tenancy), INTENTIONS);
    return entries.flatMap((entry) => {
      const home = locationOf(entry);
      const to = {
        destinationName: home.name,
        destinationNamespace: home.namespace,
        destinationPartition: home.partition,
      };
      return sourcesOf(entry)
        .map((each) => ({ ...fromApi(source, relativeTo(home, each)), ...to }))
        .map((intention) => ({ id: formatId(intention), name: `${intention.sourceName}-to-${home.name}` }));
    });
  },
});

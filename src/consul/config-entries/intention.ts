import { createOnce, idOf } from "../../http/create.ts";
import { advising, ignoring } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import { fromApi, toApi } from "../../model/api.ts";
import type { Operation } from "../../model/context.ts";
import type { Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import { toApiOver } from "../../model/unmodelled.ts";
import type { ConsulClient } from "../client/client.ts";
import { datacenter } from "../client/scope.ts";
import { defineResource } from "../define.ts";
import { action } from "./intention-fields.ts";
import { nameOfEntry } from "./location.ts";
import { INTENTIONS, nameOfSource } from "./sources.ts";
import { inPrimary } from "./store.ts";

const namespace = f.string("Its namespace. Any other than the default needs Consul Enterprise.").default("default");

const inputs = {
  sourceName: f.string("The calling service, or `*` for any.").required(),
  sourceNamespace: namespace.api("SourceNS"),
  destinationName: f.string("The called service, or `*` for any.").required().replaces(),
  destinationNamespace: namespace.replaces().api("DestinationNS"),
  action: action("What to do with each connection.").required(),
  description: f.string("What the intention is for."),
  meta: f.stringMap("Labels for the intention."),
  datacenter,
};

type Ends = Omit<Values<typeof inputs>, "action">;

interface ApiIntention {
  /** Only intentions that were created through this API have an ID. */
  ID?: string;
  SourceName: string;
  DestinationName: string;
}

const nameOf = ({ sourceName, sourceNamespace, destinationName, destinationNamespace }: Ends) =>
  nameOfSource(
    { kind: INTENTIONS, name: destinationName, namespace: destinationNamespace },
    { Name: sourceName, Namespace: sourceNamespace },
  );

const findById = (consul: ConsulClient, id: string) =>
  inPrimary(consul, (primary) =>
    primary.get<ApiIntention>(path`/v1/connect/intentions/${id}`).catch(ignoring(/Intention not found$/)),
  );

/** The intention between the same two services, whatever its ID. */
async function findByEnds(consul: ConsulClient, wanted: Ends): Promise<ApiIntention | undefined> {
  const name = `${wanted.destinationNamespace}/${wanted.destinationName}`;
  const matches = await inPrimary(consul, async (primary) => {
    // Consul's match endpoint would read a slash in the service's name as the end of a namespace.
    if (wanted.destinationName.includes("/")) return primary.list<ApiIntention>("/v1/connect/intentions");
    const query = { by: "destination", name };
    return (await primary.get<Record<string, ApiIntention[] | null>>("/v1/connect/intentions/match", { query }))[name];
  });
  return matches?.find((match) => nameOf(fromApi(inputs, match)) === nameOf(wanted));
}

/** Writing a destination as a config entry keeps its intentions, but removes their IDs. */
async function warnIfConverted(consul: ConsulClient, old: Ends, { log }: Operation): Promise<void> {
  const successor = await findByEnds(consul, old);
  if (!successor || successor.ID) return;
  log.warn("The intention is still in force, as part of a service-intentions entry. ServiceIntention can import it.");
}

const explain = advising("Use ServiceIntention instead.", /cannot use legacy intention API/i);

export const intention = defineResource({
  name: "Intention",
  description: "Allows or denies connections from one service to another, through the API of Consul before 1.9.",
  example: { sourceName: "web", destinationName: "shop", action: "allow" },
  importId: "<intention ID>",
  // A write of the whole entry would lose the IDs and metadata of the legacy API.
  importing: { goesFirst: true },
  inputs,

  identity: {
    owns: nameOf,
    partOf: ({ destinationName: name, destinationNamespace: namespace }) =>
      nameOfEntry({ kind: INTENTIONS, name, namespace }),
    isGlobal: true,
    async find(wanted, { client }) {
      const found = await findByEnds(client.in(wanted), wanted);
      return found?.ID ? { ...fromApi(inputs, found), id: found.ID } : undefined;
    },
  },

  create(wanted, { client, lookUp }) {
    const request = { method: "POST", path: "/v1/connect/intentions", body: toApi(inputs, wanted) } as const;
    const taken = /more than once|duplicate intention/i;
    return createOnce(client.in(wanted), { ...request, lookUp, stateOf: idOf, taken }).catch(explain);
  },
  async update(wanted, { id }, { client }) {
    const consul = client.in(wanted);
    const body = toApiOver(inputs, wanted, await findById(consul, id), /^(Precedence|CreatedAt|UpdatedAt)$/);
    await consul.put(path`/v1/connect/intentions/${id}`, body).catch(explain);
  },
  async read(known, context) {
    const consul = context.client.in(known);
    const found = await findById(consul, known.id);
    const { sourceName, destinationName } = known;
    if (!found && sourceName && destinationName) {
      await warnIfConverted(consul, { ...known, sourceName, destinationName }, context);
    }
    return fromApi(inputs, found);
  },
  async delete(old, context) {
    const consul = context.client.in(old);
    const gone = ignoring(/non-existent intention/);
    const isDeleted = await consul.delete(path`/v1/connect/intentions/${old.id}`).catch(gone);
    if (!isDeleted) await warnIfConverted(consul, old, context);
  },
  async list(_, { client }) {
    const all = await client.list<ApiIntention>("/v1/connect/intentions");
    return all.flatMap(({ ID, SourceName, DestinationName }) =>
      ID ? [{ id: ID, name: `${SourceName}-to-${DestinationName}` }] : [],
    );
  },
});

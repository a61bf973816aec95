/** What the generic and the typed resources do alike. */
import type { ResourceContext, WriteContext } from "../../model/context.ts";
import * as f from "../../model/fields.ts";
import type { Bag } from "../../model/value.ts";
import type { ConsulClient } from "../client/client.ts";
import { scopeName } from "../client/scope.ts";
import type { Location } from "./location.ts";
import { INTENTIONS, keepSources, sourceIdentity, sourcesOf } from "./sources.ts";
import { deleteEntry, type Entry, findEntry, putEntry } from "./store.ts";

export const tenancyFilters = {
  namespace: scopeName("The namespace to look in, or `*` for all."),
  partition: scopeName("The admin partition to look in."),
};

export const entryName = f.name("The entry's name, which for most kinds is the name of a service.").replaces().local();

/** Writes a whole entry, and gives what Consul made of it. */
export async function writeEntry(
  { client, ownership, checkpoint }: WriteContext<ConsulClient, unknown, object>,
  location: Location,
  body: Bag,
): Promise<Entry | undefined> {
  await putEntry(client, location, body);
  checkpoint({});
  if (location.kind === INTENTIONS) {
    for (const source of sourcesOf(body)) ownership.claim(sourceIdentity(location, source));
  }
  return findEntry(client, location);
}

/** Deletes an entry, except for the intentions in it that this update gave to other resources. */
export async function removeEntry(context: ResourceContext<ConsulClient, unknown>, location: Location): Promise<void> {
  const { client, ownership } = context;
  const isTakenOver = (source: Bag) => ownership.hasSuccessor(sourceIdentity(location, source));
  const sources = location.kind === INTENTIONS ? sourcesOf(await findEntry(client, location)) : [];
  await (sources.some(isTakenOver) ? keepSources(context, location, isTakenOver) : deleteEntry(client, location));
}

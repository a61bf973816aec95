/** What the generic and the typed resources do alike. */

import type { ResourceContext, WriteContext } from "../../model/context.ts";
import * as f from "../../model/fields.ts";
import { AlreadyExists } from "../../model/ownership.ts";
import type { Bag } from "../../model/value.ts";
import { mapValues } from "../../model/value.ts";
import type { ConsulClient } from "../client/client.ts";
import { scopeName } from "../client/scope.ts";
import { fold } from "./body.ts";
import type { Location } from "./location.ts";
import { differences } from "./meaning.ts";
import { editSources, INTENTIONS, keepSources, nameOfSource, sourcesOf } from "./sources.ts";
import { deleteEntry, type Entry, findEntry, putEntry } from "./store.ts";

export const tenancyFilters = {
  namespace: scopeName("The namespace to look in, or `*` for all."),
  partition: scopeName("The admin partition to look in."),
};

export const entryName = f.name("The entry's name, which for most kinds is the name of a service.").replaces().local();

type EntryContext = ResourceContext<ConsulClient, unknown>;

/** The `parts` of an entry: its intentions, which other resources can own one by one. */
export const partsOf = (location: Location, body: Bag): string[] =>
  location.kind === INTENTIONS ? sourcesOf(body).map((source) => nameOfSource(location, source)) : [];

/** Tells the intentions that are not this resource's to remove: it never recorded them, or another has claimed them. */
function isOthers({ ownership }: EntryContext, location: Location, recorded: Bag) {
  const names = new Set(partsOf(location, recorded));
  return (source: Bag, name = nameOfSource(location, source)) => !names.has(name) || ownership.isClaimed(name);
}

/** Writes an entry over the `recorded` one, or where there is none. It gives what Consul made of it. */
export async function writeEntry(
  context: WriteContext<ConsulClient, unknown, object>,
  location: Location,
  body: Bag,
  recorded: Bag | undefined,
): Promise<Entry | undefined> {
  const { client, checkpoint } = context;
  const wanted = new Set(partsOf(location, body));
  const isWanted = (source: Bag) => wanted.has(nameOfSource(location, source));
  const find = () => findEntry(client, location);
  if (recorded && wanted.size > 0) {
    const rest = mapValues(body, (value, key) => (fold(key) === "sources" ? undefined : value));
    const [isKept, had] = [isOthers(context, location, recorded), new Set(partsOf(location, recorded))];
    const edit = async (live: Bag[]) => {
      const inTheWay = live.filter((source) => isWanted(source) && !had.has(nameOfSource(location, source)));
      const isAsWanted = (source: Bag) =>
        sourcesOf(body).some((own) => differences(location, { Sources: [source] }, { Sources: [own] }).length === 0);
      await context.ownership.take(
        inTheWay.map((source) => ({
          from: source.Name,
          names: [nameOfSource(location, source)],
          isFree: isAsWanted(source),
        })),
        ([first]) => ({ what: `an intention from "${first?.from}"`, importId: `${first?.from}/${location.name}` }),
      );
      return [...sourcesOf(body), ...live.filter((source) => !isWanted(source) && isKept(source))];
    };
    const hasLanded = async () =>
      partsOf(location, (await find()) ?? {}).filter((name) => wanted.has(name) && !had.has(name)).length > 0;
    await editSources(context, location, edit, { rest, hasLanded });
  } else if (!(await (recorded ? putEntry(client, location, body) : putEntry(client, location, body, 0, find)))) {
    throw new AlreadyExists("someone else has just made the entry");
  }
  checkpoint({});
  const stored = await find();
  // Only a refresh takes the others' intentions into the state.
  return stored && wanted.size > 0 ? { ...stored, Sources: sourcesOf(stored).filter(isWanted) } : stored;
}

export async function removeEntry(context: EntryContext, location: Location, recorded: Bag): Promise<void> {
  if (location.kind !== INTENTIONS) return void (await deleteEntry(context.client, location));
  const isKept = isOthers(context, location, recorded);
  await keepSources(context, location, (source) => isKept(source));
  const kept = sourcesOf(await findEntry(context.client, location)).map(({ Name }) => Name);
  if (kept.length > 0)
    context.log.info(`The intentions from ${kept.join(", ")} stay, as this resource does not own them.`);
}

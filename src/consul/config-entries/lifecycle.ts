/** The handlers that the generic and the typed resources share. */

import type { ResourceContext, WriteContext } from "../../model/context.ts";
import * as f from "../../model/fields.ts";
import { AlreadyExists } from "../../model/ownership.ts";
import type { Parts } from "../../model/parts.ts";
import type { Bag } from "../../model/value.ts";
import { mapValues } from "../../model/value.ts";
import type { ConsulClient } from "../client/client.ts";
import { scopeName } from "../client/scope.ts";
import { fold } from "./body.ts";
import type { Location } from "./location.ts";
import { differences } from "./meaning.ts";
import { editSources, INTENTIONS, nameOfSource, sourcesOf } from "./sources.ts";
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

const byName = (location: Location, sources: Bag[]) =>
  new Map(sources.map((source) => [nameOfSource(location, source), source]));

/** The live intentions that stay beside the `wanted` ones, because this resource does not own them. */
async function keptSources(context: EntryContext, location: Location, sources: Record<keyof Parts, Bag[]>) {
  const [wanted, live] = [byName(location, sources.wanted), byName(location, sources.live)];
  const isAsWanted = (name: string) =>
    differences(location, { Sources: [live.get(name)] }, { Sources: [wanted.get(name)] }).length === 0;
  const { claimedByOthers, unowned } = await context.ownership.plan({
    recorded: byName(location, sources.recorded),
    wanted,
    live,
    namesOf: (name) => [name],
    inspect: (name) => ({ isFree: isAsWanted(name) }),
    describe([name = ""]) {
      const from = live.get(name)?.Name;
      return { what: `an intention from "${from}"`, importId: `${from}/${location.name}` };
    },
  });
  return [...claimedByOthers, ...unowned].map((name) => live.get(name) ?? {});
}

/** Reads an entry, without the intentions that a refresh leaves to other resources of the stack. */
export async function readEntry({ client, ownership }: EntryContext, location: Location, recorded: Bag) {
  const entry = await findEntry(client, location);
  if (!entry || location.kind !== INTENTIONS) return entry;
  const [had, live] = [new Set(partsOf(location, recorded)), byName(location, sourcesOf(entry))];
  const added = [...live.keys()].filter((name) => !had.has(name));
  for (const name of await ownership.leftToOthers(added, (name) => name)) live.delete(name);
  return { ...entry, Sources: [...live.values()] };
}

/** Writes an entry over the `recorded` one, or creates it. Returns the entry as Consul stored it. */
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
  const onAccepted = () => checkpoint({});
  if (recorded && wanted.size > 0) {
    const rest = mapValues(body, (value, key) => (fold(key) === "sources" ? undefined : value));
    const had = new Set(partsOf(location, recorded));
    const sources = { recorded: sourcesOf(recorded), wanted: sourcesOf(body) };
    const edit = async (live: Bag[]) => [
      ...sources.wanted,
      ...(await keptSources(context, location, { ...sources, live })),
    ];
    const hasLanded = async () =>
      partsOf(location, (await find()) ?? {}).filter((name) => wanted.has(name) && !had.has(name)).length > 0;
    await editSources(context, location, edit, { rest, hasLanded, onAccepted });
  } else if (!(await putEntry(client, location, body, { onAccepted, ...(!recorded && { cas: 0, hasLanded: find }) }))) {
    throw new AlreadyExists("someone else has just made the entry");
  }
  const stored = await find();
  // Only a refresh adds other owners' intentions to the state.
  return stored && wanted.size > 0 ? { ...stored, Sources: sourcesOf(stored).filter(isWanted) } : stored;
}

export async function removeEntry(context: EntryContext, location: Location, recorded: Bag): Promise<void> {
  if (location.kind !== INTENTIONS) return void (await deleteEntry(context.client, location));
  let kept: Bag[] = [];
  await editSources(context, location, async (live) => {
    kept = await keptSources(context, location, { recorded: sourcesOf(recorded), wanted: [], live });
    return kept.length < live.length ? kept : undefined;
  });
  if (kept.length > 0)
    context.log.info(
      `The intentions from ${kept.map(({ Name }) => Name).join(", ")} stay, as this resource does not own them.`,
    );
}

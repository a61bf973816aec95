import { poller } from "../../http/poll.ts";
import type { Context } from "../../model/context.ts";
import { asBag, asList, type Bag } from "../../model/value.ts";
import type { ConsulClient } from "../client/client.ts";
import { bodyOf, relativeTo, sourceName, valueAt } from "./body.ts";
import { type Location, nameOfEntry } from "./location.ts";
import { deleteEntry, findEntry, putEntry, type WriteHooks } from "./store.ts";

export const INTENTIONS = "service-intentions";

/** The fields of a source that Consul computes itself, or refuses in a write. */
export const SET_BY_CONSUL = /^(Precedence|Legacy\w+)$/;

export const sourcesOf = (entry: Bag | undefined): Bag[] => asList(valueAt(entry ?? {}, "sources")).map(asBag);

/** Names one intention, whichever type of resource manages it. */
export function nameOfSource(destination: Location, source: Bag): string {
  return `${nameOfEntry(destination)} from ${JSON.stringify(sourceName(relativeTo(destination, source)))}`;
}

/**
 * Changes the sources with check-and-set, so that what others write at the same time stays. Consul's own endpoint for
 * one intention would not do: it has no peers, and takes a peer's service for the local one of the same name.
 * An edit that gives `undefined` has nothing to do.
 */
export function editSources(
  context: Context<ConsulClient>,
  destination: Location,
  edit: (sources: Bag[]) => Promise<Bag[] | undefined> | Bag[] | undefined,
  { rest, ...hooks }: WriteHooks & { rest?: Bag } = {},
): Promise<void> {
  const { client } = context;
  return client.exclusively(nameOfEntry(destination), async () => {
    const pause = poller(context, Number.POSITIVE_INFINITY);
    while (true) {
      const entry = await findEntry(client, destination);
      const Sources = await edit(sourcesOf(entry));
      if (!Sources) return;
      const index = entry?.ModifyIndex ?? 0;
      const location = { ...destination, name: entry?.Name ?? destination.name };
      const body = { ...(rest ?? bodyOf(INTENTIONS, entry ?? {})), Sources };
      const isDone = await (Sources.length > 0
        ? putEntry(client, location, body, { cas: index, ...hooks })
        : deleteEntry(client, location, index));
      if (isDone) return;
      await pause(`someone else is changing the intentions of ${destination.name}`);
    }
  });
}

/** Removes the sources that fail the test. The entry is deleted with its last source. */
export const keepSources = (context: Context<ConsulClient>, destination: Location, test: (source: Bag) => boolean) =>
  editSources(context, destination, (sources) => (sources.every(test) ? undefined : sources.filter(test)));

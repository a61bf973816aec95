/** The single intentions inside a `service-intentions` entry, which several resources and stacks may share. */
import { backOff, sleep } from "../../http/concurrency.ts";
import type { Context } from "../../model/context.ts";
import { asBag, asList, type Bag } from "../../model/value.ts";
import type { ConsulClient } from "../client/client.ts";
import { bodyOf, relativeTo, sourceName, valueAt } from "./body.ts";
import { entryIdentity, type Location } from "./location.ts";
import { deleteEntry, findEntry, putEntry } from "./store.ts";

export const INTENTIONS = "service-intentions";

export const sourcesOf = (entry: Bag | undefined): Bag[] => asList(valueAt(entry ?? {}, "sources")).map(asBag);

/** Names one intention, whichever type of resource manages it. */
export function sourceIdentity(destination: Location, source: Bag): string {
  return `${entryIdentity(destination)} from ${JSON.stringify(sourceName(relativeTo(destination, source)))}`;
}

/**
 * Changes the sources with check-and-set, so that what others write at the same time stays. Consul's own endpoint for
 * one intention would not do: it has no peers, and takes a peer's service for the local one of the same name.
 * An edit that gives `undefined` has nothing to do.
 */
export function editSources(
  { client, signal, log }: Context<ConsulClient>,
  destination: Location,
  edit: (sources: Bag[]) => Bag[] | undefined,
): Promise<void> {
  return client.exclusively(entryIdentity(destination), async () => {
    for (let attempt = 0; ; attempt++) {
      const entry = await findEntry(client, destination);
      const Sources = edit(sourcesOf(entry));
      if (!Sources) return;
      const index = entry?.ModifyIndex ?? 0;
      const location = { ...destination, name: entry?.Name ?? destination.name };
      const isDone =
        Sources.length > 0
          ? await putEntry(client, location, { ...bodyOf(INTENTIONS, entry ?? {}), Sources }, index)
          : await deleteEntry(client, location, index);
      if (isDone) return;
      log.status(`waiting: someone else is changing the intentions of ${destination.name}`);
      await sleep(backOff(Math.min(attempt, 3)), signal);
    }
  });
}

/** Removes the sources that fail the test. The entry goes with the last one. */
export const keepSources = (context: Context<ConsulClient>, destination: Location, test: (source: Bag) => boolean) =>
  editSources(context, destination, (sources) => (sources.every(test) ? undefined : sources.filter(test)));

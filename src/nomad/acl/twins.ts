/** Nothing makes a token or a binding rule unique, so the run after a killed one makes it a second time. */

import { oncePerRun } from "../../http/per-run.ts";
import type { Context } from "../../model/context.ts";
import { canonicalJson } from "../../model/json.ts";
import type { NomadClient } from "../client/client.ts";

interface Likeness {
  /** What makes two objects alike. */
  traits: unknown[];
  id: string;
}

export interface TwinSearch {
  /** Names what `list` gives. Creates of one run that have the same scope share one listing. */
  scope: string;
  list(): Promise<Likeness[]>;
  traits: Likeness["traits"];
  url(id: string): string;
  /** The Nomad command that deletes one, without the ID. */
  deleteCommand: string;
}

/** There may be a great many, and the first few say enough. */
const MOST_NAMED = 3;

const listings = oncePerRun<Map<string, Likeness[]>>();

/** Warns of objects from before this run that are just like the one about to be made. It never stops the create. */
export async function warnOfTwins({ client, log }: Context<NomadClient>, search: TwinSearch): Promise<void> {
  const earlier = await listings(client, search.scope, async () =>
    Map.groupBy(await search.list().catch(() => []), ({ traits }) => canonicalJson(traits)),
  );
  for (const { id } of earlier.get(canonicalJson(search.traits))?.slice(0, MOST_NAMED) ?? []) {
    // This run may have deleted it since.
    if (!(await client.find(search.url(id)).catch(() => undefined))) continue;
    log.warn(
      `Nomad already has one just like it, with the ID ${id}. If no resource manages that one, an interrupted run may have left it: remove it with \`${search.deleteCommand} ${id}\`, or bring it in with \`pulumi import\`.`,
    );
  }
}

/** In a federation, cluster-wide objects are written in the authoritative region, and reach the others a little later. */

import { ignoring } from "../../http/errors.ts";
import type { Query } from "../../http/path.ts";
import { oncePerRun } from "../../http/per-run.ts";
import { poller } from "../../http/poll.ts";
import type { Context } from "../../model/context.ts";
import { diff } from "../../model/diff.ts";
import type { Fields, Values } from "../../model/field.ts";
import { fromStored } from "../../model/ownership.ts";
import { asBag } from "../../model/value.ts";
import type { NomadClient } from "./client.ts";

interface ApiAgent {
  config: { Region: string; Server: { Enabled: boolean; AuthoritativeRegion: string } };
}

const REPLICATION_SECONDS = 15;

const authorities = oncePerRun<Query | undefined>();

const isFederated = async (client: NomadClient) => (await client.get<string[]>("/v1/regions")).length > 1;

/** The query that sends a request to the authoritative region of a federation. Only a server can say which that is. */
export const authorityOf = (client: NomadClient): Promise<Query | undefined> =>
  authorities(client, "", async () => {
    if (!(await isFederated(client))) return undefined;
    const agent = await client.get<ApiAgent>("/v1/agent/self").catch(ignoring(403));
    if (!agent?.config.Server.Enabled) return undefined;
    return { region: agent.config.Server.AuthoritativeRegion || agent.config.Region };
  });

/** Like `find`, but a missing object is looked for in the authoritative region too, because this region may lag. */
export async function findReplicated<T>(client: NomadClient, url: string): Promise<T | undefined> {
  const found = await client.find<T>(url);
  if (found) return found;
  const query = await authorityOf(client);
  return query && client.find<T>(url, { query });
}

/** Reads an object that was just written, once the provider's region has it and what depends on it can use it. */
export async function readBack<F extends Fields>(
  context: Context<NomadClient>,
  fields: F,
  url: string,
  written: Values<F>,
): Promise<Values<F> | undefined> {
  const { client, log } = context;
  const pause = poller(context, REPLICATION_SECONDS);
  let mayLag = false;
  do {
    const live = fromStored(fields, await client.find<object>(url));
    if (live && diff(fields, live, asBag(written), asBag(written)).length === 0) return live;
    mayLag ||= await isFederated(client);
    if (!mayLag) return live;
  } while (await pause("the change has not reached this region"));
  log.warn("The change has not reached this region yet. Check the servers' replication_token.");
  return undefined;
}

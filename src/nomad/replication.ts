/** Namespaces, node pools and roles are written in the authoritative region, and reach the others a little later. */
import { backOff, sleep } from "../http/concurrency.ts";
import { fromApi } from "../model/api.ts";
import type { Context } from "../model/context.ts";
import type { Fields, Values } from "../model/field.ts";
import { asBag } from "../model/value.ts";
import type { NomadClient } from "./client.ts";
import { isSatisfied } from "./creation.ts";

const REPLICATION_MILLISECONDS = 15_000;

/** Reads an object that was just written, once the provider's region has it and what depends on it can use it. */
export async function readBack<F extends Fields>(
  { client, log, signal }: Context<NomadClient>,
  fields: F,
  url: string,
  written: Values<F>,
): Promise<Values<F> | undefined> {
  const deadline = Date.now() + REPLICATION_MILLISECONDS;
  for (let attempt = 0; Date.now() < deadline; attempt++) {
    const live = fromApi(fields, await client.find<object>(url));
    if (live && isSatisfied(fields, live, asBag(written))) return live;
    if (attempt === 0 && (await client.get<string[]>("/v1/regions")).length === 1) return live;
    log.status("waiting for the change to reach this region");
    await sleep(backOff(attempt), signal);
  }
  log.warn("The change has not reached this region yet. Check the servers' replication_token.");
  return undefined;
}

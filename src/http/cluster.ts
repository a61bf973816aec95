/** The requests by which both products tell their clusters apart. */
import { parseJson } from "../model/json.ts";
import type { HttpClient, RequestOptions } from "./client.ts";
import { ApiError } from "./errors.ts";
import type { Query } from "./path.ts";
import { perRun } from "./per-run.ts";
import { isUnavailable } from "./retry.ts";

/** The start of a UUID is unique enough, and keeps the state small. */
export const markOf = (uuid: string): string => uuid.slice(0, 13);

/** A proxy's page may be a passing fault, or its answer to every path that it does not pass on. */
const TRIES_FOR_PAGE = 3;

/** Returns nothing if the server, the token or a proxy withholds the answer for good. A temporary fault is retried. */
export async function readEvidence<T>(client: HttpClient, path: string, options: RequestOptions<string>) {
  for (let tries = 0; tries < TRIES_FOR_PAGE; tries++) {
    const reply = await client.request("GET", path, { ...options, text: true }).catch((error) => {
      if (error instanceof ApiError && !isUnavailable(error)) return error;
      throw error;
    });
    const text = reply instanceof ApiError ? reply.text : reply.body;
    if (/^\s*</.test(text)) continue;
    if (reply instanceof ApiError || !/^\s*[[{]/.test(text)) return undefined;
    const index = Number(reply.headers["x-nomad-index"] ?? reply.headers["x-consul-index"] ?? 0);
    // The caller names the type that the API documents.
    return { body: parseJson(text) as T, index };
  }
  return undefined;
}

/** Reads what needs no token. The provider's own may not be valid yet, as before a bootstrap. */
export const readPublic = <T>(client: HttpClient, path: string, query: Query = {}) =>
  readEvidence<T>(client, path, { query, token: "" });

const regionsOf = perRun<{ names?: string[] }>(() => ({}));

/** Calls share only an answer, since a call that may not wait for the cluster must not fail one that may. */
export async function regionsAt(client: HttpClient, path: string): Promise<string[]> {
  const regions = regionsOf(client);
  regions.names ??= (await client.get<string[] | null>(path, { query: { region: undefined }, token: "" })) ?? [];
  return regions.names;
}

/** Only a token that may read the Raft configuration learns the servers' IDs. That is not worth a login. */
export async function serversOf(client: HttpClient, query: Query, logsIn: boolean): Promise<string[]> {
  type Raft = { Servers?: { Address: string; ID: string }[] | null };
  const raft = logsIn ? undefined : await readEvidence<Raft>(client, "/v1/operator/raft/configuration", { query });
  const identified = raft?.body.Servers?.map(({ Address, ID }) => `${Address}/${markOf(ID)}`);
  return identified ?? (await readPublic<string[]>(client, "/v1/status/peers", query))?.body ?? [];
}

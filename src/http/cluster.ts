/** The requests by which both products tell their clusters apart. */
import type { HttpClient, RequestOptions } from "./client.ts";
import { ignoring } from "./errors.ts";
import type { Query } from "./path.ts";
import { perRun } from "./per-run.ts";

/** The start of a UUID is unique enough, and keeps the state small. */
export const markOf = (uuid: string): string => uuid.slice(0, 13);

/** Reads what needs no token. The provider's own may not be valid yet, as before a bootstrap. */
export const readPublic = <T>(client: HttpClient, path: string, query: Query = {}) =>
  readIndexed<T>(client, path, { query, token: "" });

export async function readIndexed<T>(client: HttpClient, path: string, options: RequestOptions<T | null>) {
  const { body, headers } = await client.request("GET", path, options);
  return { body, index: Number(headers["x-nomad-index"] ?? headers["x-consul-index"] ?? 0) };
}

const regionsOf = perRun<{ names?: string[] }>(() => ({}));

/** Only an answer is shared, since a call that may not wait for the cluster must not fail one that may. */
export async function regionsAt(client: HttpClient, path: string): Promise<string[]> {
  const regions = regionsOf(client);
  regions.names ??= (await readPublic<string[]>(client, path, { region: undefined })).body ?? [];
  return regions.names;
}

/** Only a token that may read the Raft configuration learns the servers' IDs. That is not worth a login. */
export async function serversOf(client: HttpClient, query: Query, logsIn: boolean): Promise<string[]> {
  type Raft = { Servers: { Address: string; ID: string }[] | null };
  const raft = logsIn
    ? undefined
    : await client.get<Raft>("/v1/operator/raft/configuration", { query }).catch(ignoring(...NO_ANSWER));
  const identified = raft?.Servers?.map(({ Address, ID }) => `${Address}/${markOf(ID)}`);
  return identified ?? (await readPublic<string[]>(client, "/v1/status/peers", query)).body ?? [];
}

/** The refusals that last: the token is not good enough, or the server or its proxy lacks the path. */
export const NO_ANSWER = [400, 401, 403, 404, /token not found|token expired|UUID must be 36/i];

/** Creating objects whose ID the server chooses, so that a repeated request would make a second one. */
import { namingObstacle } from "../../http/errors.ts";
import type { Query } from "../../http/path.ts";
import { canonicalJson } from "../../model/json.ts";
import type { NomadClient } from "./client.ts";

export interface Creation<Stub, T> {
  path: string;
  body: object;
  /** Where the objects of this kind are listed. */
  listPath: string;
  query?: Query;
  /** How long Nomad may take over the request, beyond the usual. */
  holdMilliseconds?: number;
  /** The reply that the request would have had, if this listed object is what it asked for. */
  recognize(stub: Stub): Promise<T | undefined> | T | undefined;
  /** The import ID of this listed object, if it holds the name that the request needs. */
  namesake?(stub: Stub): string | false;
}

const NAME_TAKEN = /already exists|[1-9]\d* nodes had existing volume/;

/** Creates exactly one object. If the reply is lost, it looks among the objects that are newer than the request. */
export function createOnce<Stub, T>(client: NomadClient, creation: Creation<Stub, T>): Promise<T> {
  const { path, body, listPath, query, holdMilliseconds, recognize, namesake } = creation;
  // Resources with equal inputs take turns, so that neither can mistake the other's object for its own.
  return client.exclusively(`${path} ${canonicalJson(body)}`, async () => {
    const { headers } = await client.request("GET", listPath, { query: { ...query, per_page: 1 } });
    const before = Number(headers["x-nomad-index"]);
    const lookUp = async () => {
      const stubs = await client.list<Stub & { CreateIndex: number }>(listPath, { query });
      const recognized = await Promise.all(stubs.filter(({ CreateIndex }) => CreateIndex > before).map(recognize));
      const matches = recognized.filter((match) => match !== undefined);
      if (matches.length <= 1) return matches[0];
      throw new Error(
        `Nomad's reply was lost, and ${matches.length} new objects match the request. Bring in the right one with \`pulumi import\`.`,
      );
    };
    const findNamesake = async () =>
      (await client.list<Stub>(listPath, { query })).map((stub) => namesake?.(stub) || undefined).find(Boolean);
    return client
      .put<T>(path, body, { query, holdMilliseconds, lookUp })
      .catch(namingObstacle(NAME_TAKEN, findNamesake));
  });
}

import { markOf, readEvidence, readPublic, regionsAt, serversOf } from "../../http/cluster.ts";
import { oncePerRun } from "../../http/per-run.ts";
import type { Places } from "../../model/cluster.ts";
import { isUuid } from "../../model/ownership.ts";
import type { NomadClient } from "./client.ts";

const homes = oncePerRun<string | undefined>();

/** Asking the agent for its region needs a permission. But that region's servers answer a request that names none. */
async function agentRegion(client: NomadClient): Promise<string | undefined> {
  const regions = await places.regions(client);
  if (regions.length === 1) return regions[0];
  const peersOf = (region?: string) => client.list<string>("/v1/status/peers", { token: "", query: { region } });
  const own = await peersOf();
  const isHome = async (region: string) =>
    (await peersOf(region)).some((server) => own.includes(server)) ? region : Promise.reject();
  return Promise.any(regions.map(isHome)).catch(() => undefined);
}

export const regionOf = async (client: NomadClient) => client.region || homes(client, "", () => agentRegion(client));

export const places: Places<NomadClient> = {
  current: async (client, region) => ({ region: region || (await regionOf(client)) }),
  at: (client, { region }) => client.in(region),
  regions: (client) => regionsAt(client, "/v1/regions"),
  async cluster(client, region) {
    const [query, { logsIn }] = [{ region }, client.connection.authentication];
    // A login's token does not outlast the run, so only the index of its auth method counts.
    const acl = logsIn
      ? readPublic<{ AccessorID?: string }>(client, "/v1/acl/auth-methods", query)
      : readEvidence<{ AccessorID?: string }>(client, "/v1/acl/token/self", { query });
    const [keys, keyring, token, servers] = await Promise.all([
      // Nomad has published its keys since 1.7.
      readPublic<{ keys: { kid: string }[] | null }>(client, "/.well-known/jwks.json", query),
      // Only a management token learns when each key was made.
      logsIn ? undefined : readEvidence<{ CreateIndex: number }[]>(client, "/v1/operator/keyring/keys", { query }),
      acl,
      serversOf(client, query, logsIn),
    ]);
    const ids = [...(keys?.body.keys?.map(({ kid }) => kid) ?? []), token?.body.AccessorID ?? ""];
    const index = keys ? Math.max(keys.index, token?.index ?? 0) : 0;
    const keysIndex = keys && Math.min(keys.index, ...(keyring?.body.map(({ CreateIndex }) => CreateIndex) ?? []));
    return { marks: ids.filter(isUuid).map(markOf), servers, index, keysIndex };
  },
};

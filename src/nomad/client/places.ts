import { clusterOf } from "../../http/cluster.ts";
import { oncePerRun } from "../../http/per-run.ts";
import type { Places } from "../../model/ownership.ts";
import type { NomadClient } from "./client.ts";

const homes = oncePerRun<string | undefined>();

/** Asking the agent would take a permission. Its region is also the one whose servers answer when none is named. */
async function agentRegion(client: NomadClient): Promise<string | undefined> {
  const regions = (await places.cluster(client))?.regions ?? (await client.list<string>("/v1/regions", { token: "" }));
  if (regions.length === 1) return regions[0];
  const serversOf = (region?: string) => client.list<string>("/v1/status/peers", { token: "", query: { region } });
  const own = await serversOf();
  const isHome = async (region: string) =>
    (await serversOf(region)).some((server) => own.includes(server)) ? region : Promise.reject();
  return Promise.any(regions.map(isHome)).catch(() => undefined);
}

export const regionOf = async (client: NomadClient) => client.region || homes(client, "", () => agentRegion(client));

export const places: Places<NomadClient> = {
  current: async (client, region) => ({ region: region || (await regionOf(client)) }),
  at: (client, { region }) => client.in(region),
  cluster: (client) => clusterOf(client, "/v1/regions", "region"),
};

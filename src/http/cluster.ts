import type { Cluster } from "../model/ownership.ts";
import type { HttpClient } from "./client.ts";
import { queryString } from "./path.ts";
import { oncePerRun } from "./per-run.ts";

const PROBE_MILLISECONDS = 3000;

const clusters = oncePerRun<Cluster | undefined>();

/** Which cluster an address leads to. Both products answer these paths without a token. */
export function clusterOf(client: HttpClient, regionsPath: string, parameter: "region" | "dc") {
  const list = async (target: string): Promise<string[]> => {
    const signal = AbortSignal.timeout(PROBE_MILLISECONDS);
    const { bytes } = await client.endpoint.send({ method: "GET", target, headers: {}, signal });
    return JSON.parse(bytes.toString()).toSorted();
  };
  const ask = async () => {
    const regions = await list(regionsPath);
    const servers = await list(`/v1/status/peers${queryString({ [parameter]: regions[0] })}`).catch(() => []);
    return { regions, servers };
  };
  return clusters(client, "", () => ask().catch(() => undefined));
}

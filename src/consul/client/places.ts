import { clusterOf } from "../../http/cluster.ts";
import type { Places } from "../../model/ownership.ts";
import type { ConsulClient } from "./client.ts";

export const places: Places<ConsulClient> = {
  async current(client, datacenter) {
    const { namespace = "", partition = "" } = client.scope;
    const [only, other] = client.scope.datacenter ? [] : ((await places.cluster(client))?.regions ?? []);
    return { datacenter: datacenter || (!other && only) || (await client.datacenter()), namespace, partition };
  },
  at: (client, place) => client.at({ ...client.scope, ...place }),
  cluster: (client) => clusterOf(client, "/v1/catalog/datacenters", "dc"),
};

/** What a new object takes for a scope field that it leaves out. Only a new one follows the provider's `namespace`. */
export async function inherit(field: string, client: ConsulClient): Promise<string | undefined> {
  if (field === "datacenter") return client.datacenter();
  return /namespace$/i.test(field) ? client.connection.namespace : client.scope.partition;
}

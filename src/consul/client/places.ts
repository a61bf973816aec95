import { readPublic, regionsAt, serversOf } from "../../http/cluster.ts";
import type { Places } from "../../model/cluster.ts";
import type { ConsulClient } from "./client.ts";

export const places: Places<ConsulClient> = {
  async current(client, datacenter) {
    const { namespace = "", partition = "" } = client.scope;
    const [only, other] = client.scope.datacenter ? [] : await places.regions(client);
    return { datacenter: datacenter || (!other && only) || (await client.datacenter()), namespace, partition };
  },
  at: (client, place) => client.at({ ...client.scope, ...place }),
  regions: (client) => regionsAt(client.at({}), "/v1/catalog/datacenters"),
  async cluster(client, datacenter) {
    const consul = client.at({ datacenter });
    const [roots, servers] = await Promise.all([
      readPublic<{ TrustDomain?: string }>(consul, "/v1/connect/ca/roots"),
      serversOf(consul, {}, client.connection.authentication.logsIn),
    ]);
    const id = roots?.body.TrustDomain || undefined;
    // The servers register themselves under this name, so its index rises with each new one.
    const index = id ? 0 : ((await readPublic(consul, "/v1/catalog/service/consul"))?.index ?? 0);
    return { id, marks: [], servers, index };
  },
};

/** The value for a scope field that a new object leaves out. Only new objects follow the provider's `namespace`. */
export async function inherit(field: string, client: ConsulClient): Promise<string | undefined> {
  if (field === "datacenter") return client.datacenter();
  return /namespace$/i.test(field) ? client.connection.namespace : client.scope.partition;
}

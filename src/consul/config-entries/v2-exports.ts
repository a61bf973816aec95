/** Exported services in the resource API of Consul 1.18, which is apart from `/v1/config`. */
import { advising, ignoring } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import type { Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import type { ConsulClient } from "../client/client.ts";
import type { Location } from "./location.ts";

export const V2_KINDS = ["ExportedServices", "NamespaceExportedServices", "PartitionExportedServices"];

export const isPartitionWide = (kind: string) => kind.toLowerCase() === "partitionexportedservices";

export const v2Kind = f.string(`One of ${V2_KINDS.map((kind) => `\`${kind}\``).join(", ")}.`).required();

export const exported = {
  services: f.stringList("The services to offer, for the kind `ExportedServices`."),
  peerConsumers: f.stringList("The peers that may use them."),
  partitionConsumers: f.stringList("The admin partitions that may use them."),
  samenessGroupConsumers: f.stringList("The sameness groups that may use them."),
};

type Exported = Values<typeof exported>;
type Consumer = { peer?: string; partition?: string; samenessGroup?: string; sameness_group?: string };

interface ApiExports {
  id: { uid: string; name: string; tenancy?: { partition?: string; namespace?: string } };
  data?: { services?: string[]; consumers?: Consumer[] };
}

const kindPath = (kind: string) => path`/api/multicluster/v2/${kind.toLowerCase()}`;
const pathOf = ({ kind, name }: Location) => kindPath(kind) + path`/${name.toLowerCase()}`;

/** Consul refuses a namespace for what belongs to a whole partition. */
function clientFor(client: ConsulClient, { kind, ...tenancy }: Omit<Location, "name">): ConsulClient {
  const consul = client.in(tenancy);
  return isPartitionWide(kind) ? consul.at({ ...consul.scope, namespace: undefined }) : consul;
}

/** Consul's words for a missing resource. Any other 404 is about the endpoint. */
const MISSING = /resource not found/;

const explain = advising(
  "This needs the resource API of Consul 1.18. ConfigEntryExportedServices works without it.",
  404,
  405,
);

export async function findExports(client: ConsulClient, location: Location) {
  const found = await clientFor(client, location)
    .get<ApiExports>(pathOf(location), { query: { consistent: true } })
    .catch(ignoring(MISSING))
    .catch(explain);
  if (!found) return undefined;
  const { services = [], consumers = [] } = found.data ?? {};
  return {
    uid: found.id.uid,
    services,
    peerConsumers: consumers.flatMap(({ peer }) => peer ?? []),
    partitionConsumers: consumers.flatMap(({ partition }) => partition ?? []),
    samenessGroupConsumers: consumers.flatMap((consumer) => consumer.samenessGroup ?? consumer.sameness_group ?? []),
  };
}

export async function putExports(client: ConsulClient, wanted: Location & Exported): Promise<void> {
  const { services = [], peerConsumers = [], partitionConsumers = [], samenessGroupConsumers = [] } = wanted;
  const consumers: Consumer[] = [
    ...peerConsumers.map((peer) => ({ peer })),
    ...partitionConsumers.map((partition) => ({ partition })),
    ...samenessGroupConsumers.map((group) => ({ sameness_group: group })),
  ];
  const data = { consumers, ...(services.length > 0 && { services }) };
  await clientFor(client, wanted).put(pathOf(wanted), { data }).catch(explain);
}

export const deleteExports = (client: ConsulClient, location: Location) =>
  clientFor(client, location).delete(pathOf(location)).catch(ignoring(MISSING)).catch(explain);

/** A server without this API gives an empty list. */
export async function listExports(client: ConsulClient, kind: string): Promise<Location[]> {
  const found = await clientFor(client, { kind })
    .get<{ resources?: ApiExports[] }>(kindPath(kind))
    .catch(ignoring(404));
  return (found?.resources ?? []).map(({ id }) => ({ kind, name: id.name, ...id.tenancy }));
}

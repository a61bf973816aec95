import * as f from "../../model/fields.ts";
import { namespace, partition } from "../client/scope.ts";
import { defineResource } from "../define.ts";
import { tenancyFilters } from "./lifecycle.ts";
import { formatImportId, type Location, parseImportId } from "./location.ts";
import {
  deleteExports,
  exported,
  findExports,
  isPartitionWide,
  listExports,
  putExports,
  V2_KINDS,
  v2Kind,
} from "./v2-exports.ts";

const lowerCase = (text: string) => text.toLowerCase();

function idOf({ kind, partition, namespace, name }: Location): string {
  const spelling = V2_KINDS.find((known) => lowerCase(known) === lowerCase(kind)) ?? kind;
  const scope = isPartitionWide(kind) ? "" : namespace || "default";
  return spelling + (partition || "default") + scope + lowerCase(name);
}

export const configEntryV2ExportedServices = defineResource({
  name: "ConfigEntryV2ExportedServices",
  description: "Services that are offered to peers and other partitions, through the resource API of Consul 1.18.",
  since: "1.18",
  example: {
    kind: "ExportedServices",
    name: "shop",
    partition: "default",
    services: ["shop"],
    peerConsumers: ["west"],
  },
  importId: "[<partition>/<namespace>/]<kind>/<name>",
  inputs: {
    kind: v2Kind.meaning(lowerCase).replaces(),
    name: f.name("The name of this set of exports.").meaning(lowerCase).replaces(),
    partition: partition.required(),
    namespace,
    ...exported,
  },
  filters: tenancyFilters,

  identity: { id: idOf },
  importIdOf: (exports) => formatImportId(exports, exports.kind, exports.name),
  parseId(id) {
    const { parts, partition = "default", namespace } = parseImportId(id, 2);
    const [kind = "", name = ""] = parts;
    return { id: idOf({ kind, name, partition, namespace }), kind, name, partition, namespace };
  },

  write: (wanted, { client }) => putExports(client, wanted),
  async read(known, { client }) {
    const live = await findExports(client, known);
    return live && { ...live, createIndex: live.uid };
  },
  delete: (old, { client }) => deleteExports(client, old),
  async list(tenancy, { client }) {
    const found = await Promise.all(V2_KINDS.map((kind) => listExports(client.in(tenancy), kind)));
    return found.flat().map((each) => ({ id: formatImportId(each, each.kind, each.name), name: each.name }));
  },
});

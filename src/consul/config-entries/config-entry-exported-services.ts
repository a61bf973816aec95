import * as f from "../../model/fields.ts";
import { enterprise } from "./fields.ts";
import { defineTypedEntry } from "./typed.ts";

export const configEntryExportedServices = defineTypedEntry({
  name: "ConfigEntryExportedServices",
  kind: "exported-services",
  description: "The services that a cluster, or an admin partition, offers to its peers and to other partitions.",
  addition: true,
  example: { services: [{ name: "shop", consumers: [{ peer: "west" }] }] },
  fields: {
    services: f.objectList("The services to offer.", {
      name: f.string("The service, or `*` for all.").required(),
      namespace: enterprise("Its namespace, or `*` for all."),
      consumers: f
        .objectList("Who may use it. Each names one peer, partition or sameness group.", {
          peer: f.string("A peer."),
          partition: enterprise("An admin partition of this cluster."),
          samenessGroup: f.string("A sameness group.").since("Enterprise 1.16"),
        })
        .required(),
    }),
  },
});

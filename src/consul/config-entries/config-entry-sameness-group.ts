import * as f from "../../model/fields.ts";
import { defineTypedEntry } from "./typed.ts";

export const configEntrySamenessGroup = defineTypedEntry({
  name: "ConfigEntrySamenessGroup",
  kind: "sameness-group",
  description: "Partitions and peers in which services of one name count as the same service.",
  addition: true,
  example: { name: "shops", includeLocal: true, members: [{ peer: "west" }] },
  fields: {
    defaultForFailover: f.boolean("Makes services fail over to the members without a resolver."),
    includeLocal: f.boolean("Makes this entry's own partition the first member."),
    members: f
      .objectList("The members, in the order of failover. Each names a partition or a peer.", {
        partition: f.string("An admin partition of this cluster."),
        peer: f.string("A peer."),
      })
      .required(),
  },
});

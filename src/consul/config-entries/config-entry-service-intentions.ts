import * as f from "../../model/fields.ts";
import { tenancy } from "./fields.ts";
import { jwts, rules } from "./intention-fields.ts";
import { INTENTIONS } from "./sources.ts";
import { defineTypedEntry } from "./typed.ts";

export const configEntryServiceIntentions = defineTypedEntry({
  name: "ConfigEntryServiceIntentions",
  kind: INTENTIONS,
  description: "All the intentions towards one service. To manage only one of them, use `ServiceIntention`.",
  example: { name: "shop", sources: [{ name: "web", action: "allow" }] },
  misrecorded: ["https"],
  fields: {
    jwts,
    sources: f
      .objectSet("The callers, and what each may do. Their order means nothing.", {
        name: f.string("The calling service, or `*` for any."),
        ...tenancy,
        peer: f.string("The peer that it runs in."),
        samenessGroup: f.string("The sameness group that it runs in.").since("Enterprise 1.16"),
        type: f.string("The type of caller.").default("consul"),
        ...rules,
        precedence: f
          .integer("The rank that Consul works out: exact names come before wildcards. A given value is ignored.")
          .computed()
          .meaning(() => 0)
          .convert({ toApi: () => undefined }),
      })
      .keyedBy(({ peer, samenessGroup, partition, namespace, name }) =>
        JSON.stringify([peer, samenessGroup, partition, namespace, name].map((part) => part ?? "")),
      ),
  },
});

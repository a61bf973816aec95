import * as f from "../../model/fields.ts";
import { tenancy } from "./fields.ts";
import { defineTypedEntry } from "./typed.ts";

export const configEntryTerminatingGateway = defineTypedEntry({
  name: "ConfigEntryTerminatingGateway",
  kind: "terminating-gateway",
  description: "The services outside the mesh that a terminating gateway stands in for.",
  addition: true,
  example: { name: "egress", services: [{ name: "billing", caFile: "/etc/ssl/billing-ca.pem", sni: "billing.test" }] },
  fields: {
    services: f.objectList("The services, and how the gateway connects to each.", {
      name: f.string("The service, or `*` for all.").required(),
      namespace: tenancy.namespace,
      caFile: f.string("A file on the gateway with the CA to trust. It turns TLS on."),
      certFile: f.string("A file on the gateway with a client certificate."),
      keyFile: f.string("A file on the gateway with that certificate's key."),
      sni: f.string("The TLS server name to ask for and to verify."),
      disableAutoHostRewrite: f.boolean("Leaves the `Host` header as the caller sent it.").since("1.18.2"),
    }),
  },
});

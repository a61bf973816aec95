import * as f from "../../model/fields.ts";
import { connectionLimits, headerModifiers, passiveHealthCheck, protocol, tenancy, tlsVersions } from "./fields.ts";
import { defineTypedEntry } from "./typed.ts";

const sds = f
  .object("Takes the certificate from a secret discovery service.", {
    clusterName: f.string("The Envoy cluster of that service."),
    certResource: f.string("The certificate's name there."),
  })
  .api("SDS");

const tls = { enabled: f.boolean("Serves TLS with a certificate from Consul's own CA."), ...tlsVersions, sds };

const upstream = {
  ...connectionLimits,
  passiveHealthCheck: f.object("When to stop using a failing instance.", passiveHealthCheck).since("1.15"),
};

export const configEntryIngressGateway = defineTypedEntry({
  name: "ConfigEntryIngressGateway",
  kind: "ingress-gateway",
  description: "The ports on which an ingress gateway lets outside traffic reach services in the mesh.",
  addition: true,
  example: { name: "edge", listeners: [{ port: 8080, protocol: "http", services: [{ name: "shop" }] }] },
  fields: {
    tls: f.object("TLS for all listeners.", tls),
    defaults: f.object("The settings for all services.", upstream),
    listeners: f.objectList("The ports to listen on.", {
      port: f.integer("The port.").required(),
      protocol: protocol("The protocol, which its services must speak too.").default("tcp"),
      tls: f.object("TLS for this listener.", tls),
      services: f
        .objectList("The services behind it. A `tcp` listener has one.", {
          name: f.string("The service, or `*` for all that speak the protocol.").required(),
          ...tenancy,
          hosts: f.stringList("The host names that lead to it."),
          tls: f.object("TLS for those host names.", { sds }),
          ...headerModifiers,
          ...upstream,
        })
        .required(),
    }),
  },
});

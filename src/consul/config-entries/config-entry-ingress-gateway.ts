import * as f from "../../model/fields.ts";
import { connectionLimits, headerModifiers, passiveHealthCheck, protocol, tenancy } from "./fields.ts";
import { gatewayTls, sds } from "./gateway-fields.ts";
import { defineTypedEntry } from "./typed.ts";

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
    tls: f.object("TLS for all listeners.", gatewayTls),
    defaults: f.object("The settings for all services.", upstream),
    listeners: f.objectList("The ports to listen on.", {
      port: f.integer("The port.").required(),
      protocol: protocol("The protocol, which its services must speak too.").default("tcp"),
      tls: f.object("TLS for this listener.", gatewayTls),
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

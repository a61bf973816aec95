import * as f from "../../model/fields.ts";
import { maxRequestHeadersKb, protocol, tlsVersions, upstreamLimits } from "./fields.ts";
import { extAuthz, gatewayJwt, gatewayTls, reference, sds } from "./gateway-fields.ts";
import { defineTypedEntry } from "./typed.ts";

const listener = {
  name: f.string("The listener's name, by which a route can choose it.").required(),
  port: f.integer("The port.").required(),
  protocol: protocol("The protocol; `http2` and `grpc` need Consul 2.1.").required(),
  hostname: f.string("The only host name that it answers for."),
  tls: f.object("How it serves TLS.", {
    certificates: f.objectList(
      "Its `inline-certificate` or `file-system-certificate` entries.",
      reference("certificate", "inline-certificate"),
    ),
    minVersion: tlsVersions.tlsMinVersion,
    maxVersion: tlsVersions.tlsMaxVersion,
    cipherSuites: tlsVersions.cipherSuites,
    sds: sds.since("2.0"),
  }),
  default: f.object("What holds for a route that says nothing else.", { jwt: gatewayJwt }).since("Enterprise 1.17"),
  override: f.object("What holds whatever a route says.", { jwt: gatewayJwt }).since("Enterprise 1.17"),
  maxRequestHeadersKb,
};

export const configEntryApiGateway = defineTypedEntry({
  name: "ConfigEntryApiGateway",
  kind: "api-gateway",
  description: "The ports on which an API gateway takes outside traffic. Routes lead from there to services.",
  addition: true,
  example: { name: "edge", listeners: [{ name: "web", port: 8080, protocol: "http" }] },
  fields: {
    listeners: f.objectList("The ports to listen on.", listener).required(),
    tls: f.object("TLS for all listeners.", gatewayTls).since("2.0"),
    defaults: f.object("Limits on the traffic to each service.", upstreamLimits).since("2.0"),
    extAuthz: extAuthz("Whether the `builtin/ext-authz` extension checks routes that say nothing. It does by default."),
  },
});

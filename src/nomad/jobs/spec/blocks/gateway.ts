/** Gateways into, out of and between Consul service meshes. */
import * as f from "../../../../model/fields.ts";
import { block } from "../block.ts";
import { freeForm } from "../free-form.ts";
import { exactDuration, keyed, label } from "../kinds.ts";

const bindAddress = block("GatewayBindAddress", "An address that a gateway listens on.", {
  name: label("The listener's name."),
  address: f.string("The IP address."),
  port: f.integer("The port."),
});

const proxy = block("GatewayProxy", "Envoy's settings for a gateway.", {
  connectTimeout: exactDuration("How long a connection to an upstream may take to open.").assumed("5s"),
  envoyGatewayBindTaggedAddresses: f.boolean("Also listen on the service's tagged addresses."),
  envoyGatewayBindAddresses: keyed("Further addresses to listen on.", bindAddress),
  envoyGatewayNoDefaultBind: f.boolean("Do not listen on the service's own address."),
  envoyDnsDiscoveryType: f.enumeration("How Envoy resolves host names.", ["STRICT_DNS", "LOGICAL_DNS"]),
  config: freeForm("Further settings, which Consul hands to Envoy."),
});

const sds = block("GatewaySds", "Where Envoy gets a certificate by secret discovery.", {
  clusterName: f.string("The Envoy cluster of the discovery service."),
  certResource: f.string("The certificate's name there."),
});

const tls = block("GatewayTls", "The TLS settings of an ingress gateway.", {
  enabled: f.boolean("Serve TLS on every listener."),
  tlsMinVersion: f.string("The oldest version to accept, such as `TLSv1_2`."),
  tlsMaxVersion: f.string("The newest version to accept."),
  cipherSuites: f.stringList("The cipher suites to offer for TLS 1.2 and older.").keepsZero(),
  sds: sds.keepsZero().api("SDS"),
}).keepsZero();

const headers = block("HeaderModifiers", "Changes to HTTP headers.", {
  add: f.stringMap("Headers to append to any of the same name.").keepsZero(),
  set: f.stringMap("Headers that replace any of the same name.").keepsZero(),
  remove: f.stringList("The names of headers to take out.").keepsZero(),
}).keepsZero();

const ingressService = block("IngressService", "A service that an ingress listener leads to.", {
  name: f.string("The service's name, or `*` for all that speak the listener's protocol.").required(),
  hosts: f.stringList("The HTTP host names that select it."),
  tls,
  requestHeaders: headers.describe("Changes to the headers of requests."),
  responseHeaders: headers.describe("Changes to the headers of responses."),
  maxConnections: f.integer("The most connections that each gateway opens to it.").keepsZero(),
  maxPendingRequests: f.integer("The most requests that may wait for a connection.").keepsZero(),
  maxConcurrentRequests: f.integer("The most requests that may be under way.").keepsZero(),
});

const listener = block("IngressListener", "A port on which an ingress gateway takes traffic.", {
  port: f.integer("The port.").required(),
  protocol: f.enumeration("What is spoken on it.", ["tcp", "http", "http2", "grpc"]).assumed("tcp"),
  services: f.list("The services that it leads to.", ingressService),
});

const ingress = block("Ingress", "Lets traffic from outside into the mesh.", {
  tls,
  listeners: f.list("The ports that it listens on.", listener),
});

const linkedService = block("TerminatingService", "A service outside the mesh.", {
  name: f.string("The service's name.").required(),
  caFile: f.string("The file of the authority that its certificate is checked against."),
  certFile: f.string("The file of the certificate that the gateway presents."),
  keyFile: f.string("The file of that certificate's key."),
  sni: f.string("The server name to ask for in the TLS handshake."),
});

const terminating = block("Terminating", "Lets services in the mesh reach some outside it.", {
  services: f.list("The services that it stands in for.", linkedService),
});

export const gateway = block("Gateway", "Makes a service a gateway of one kind: ingress, terminating or mesh.", {
  proxy,
  ingress: ingress.keepsZero(),
  terminating: terminating.keepsZero(),
  mesh: block("Mesh", "Carries traffic between datacenters. It has no settings: give `{}`.", {}).keepsZero(),
});

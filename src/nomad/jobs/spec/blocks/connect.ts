/** A service's place in the Consul service mesh. */
import * as f from "../../../../model/fields.ts";
import { asList } from "../../../../model/value.ts";
import { block } from "../block.ts";
import { freeForm } from "../free-form.ts";
import { identity } from "./access.ts";
import { gateway } from "./gateway.ts";
import { processFields } from "./process.ts";

const meshGateway = block("MeshGateway", "How an upstream in another datacenter is reached.", {
  mode: f.enumeration("Through a gateway here, through one there, or directly.", ["local", "remote", "none"]),
});

const upstream = block("Upstream", "A service that the proxy makes reachable locally.", {
  destinationName: f.string("The service's name.").required(),
  destinationNamespace: f.string("Its Consul namespace."),
  destinationPartition: f.string("Its admin partition."),
  destinationPeer: f.string("The peer cluster that exports it."),
  destinationType: f.enumeration("What the name refers to.", ["service", "prepared_query"]),
  datacenter: f.string("Its Consul datacenter."),
  localBindAddress: f.string("The address at which tasks reach it."),
  localBindPort: f.integer("The port at which tasks reach it."),
  localBindSocketPath: f.string("A Unix socket at which tasks reach it, instead of a port."),
  localBindSocketMode: f.string("That socket's permissions, in octal."),
  meshGateway,
  config: freeForm("Further settings, which Consul hands to Envoy."),
});

const exposedPath = block("ExposePath", "An HTTP path that can be reached from outside the mesh.", {
  path: f.string("The path."),
  protocol: f.string("`http` or `http2`."),
  localPathPort: f.integer("The port on which the service answers it."),
  listenerPort: f.string("The label of the port on which the proxy offers it."),
});

const expose = block("Expose", "What the proxy lets through without mutual TLS.", {
  paths: f.list("The paths to let through.", exposedPath),
});

const transparentProxy = block("TransparentProxy", "Sends all of an allocation's traffic through the proxy.", {
  uid: f.string("The user ID that Envoy runs as.").api("UID"),
  outboundPort: f.integer("The port on which Envoy takes outgoing traffic."),
  excludeInboundPorts: f.stringList("Labels or numbers of ports whose incoming traffic goes around the proxy."),
  excludeOutboundPorts: f.list("Ports to which traffic goes around the proxy.", f.integer()),
  excludeOutboundCidrs: f.stringList("Address ranges to which traffic goes around the proxy."),
  excludeUids: f.stringList("User IDs whose traffic goes around the proxy.").api("ExcludeUIDs"),
  noDns: f.boolean("Do not make Consul the allocation's name server."),
});

const proxy = block("Proxy", "The settings of a sidecar proxy.", {
  localServiceAddress: f.string("The address at which the proxy reaches the service."),
  localServicePort: f.integer("The port at which the proxy reaches the service."),
  upstreams: f.list("The services that this one calls.", upstream),
  expose: expose.keepsZero(),
  transparentProxy: transparentProxy.keepsZero().since("1.8"),
  config: freeForm("Further settings, which Consul hands to Envoy."),
});

const sidecarService = block("SidecarService", "Gives a service a sidecar proxy. `{}` takes all the defaults.", {
  port: f.string("The label of the proxy's port. Without one, Nomad adds a port."),
  tags: f.stringList("The tags of the proxy's service, instead of the service's own."),
  meta: f.stringMap("The metadata of the proxy's service."),
  disableDefaultTcpCheck: f.boolean("Do not register the check that connects to the proxy."),
  proxy: proxy.keepsZero(),
});

const sidecarTask = block(
  "SidecarTask",
  "Changes to the task that Nomad adds to run a proxy or gateway.",
  {
    name: f.string("The task's name."),
    driver: f.string("The driver that runs it."),
    ...processFields,
    volumeMounts: processFields.volumeMounts.since("1.8"),
    identities: f.list("Its workload identities.", identity).since("1.10.2"),
  },
  {
    // Nomad 1.11.3 stores null for the identity that has no name, and its settings only on the proxy's task.
    read: (object) => ({ ...object, Identities: asList(object.Identities).map((identity) => identity ?? {}) }),
  },
);

export const connect = block("Connect", "Joins a service to the mesh: natively, by a sidecar, or as a gateway.", {
  native: f.boolean("The task speaks the mesh's mutual TLS itself."),
  sidecarService: sidecarService.keepsZero(),
  sidecarTask: sidecarTask.keepsZero(),
  gateway: gateway.keepsZero(),
});

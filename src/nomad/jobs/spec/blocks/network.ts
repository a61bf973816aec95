import * as f from "../../../../model/fields.ts";
import { asBag, asList } from "../../../../model/value.ts";
import { block } from "../block.ts";
import { label, named } from "../kinds.ts";

const port = block("Port", "A port on the node.", {
  name: label("The label by which services, drivers and `NOMAD_PORT_<label>` refer to it.").api("Label"),
  static: f.integer("A fixed number. Without one, Nomad picks a free port.").api("Value"),
  to: f.integer("The port inside the allocation that it leads to; -1 for the same number."),
  hostNetwork: f.string("Which of the node's host networks it is on.").assumed("default"),
  ignoreCollision: f.boolean("Allow other allocations to hold the same static port.").since("1.9"),
});

const dns = block("Dns", "The resolver settings of an allocation.", {
  servers: f.stringList("The addresses of the name servers.").keepsZero(),
  searches: f.stringList("The domains to try for short names.").keepsZero(),
  options: f.stringList("Resolver options, such as `ndots:2`.").keepsZero(),
});

const cni = block("Cni", "Settings for the CNI plugins.", {
  args: f.stringMap("Arguments that they get in `CNI_ARGS`.").keepsZero(),
});

const isStatic = (port: unknown) => Number(asBag(port).Value) > 0;

export const network = block(
  "Network",
  "The network mode and ports of an allocation.",
  {
    mode: f.string("`host`, `bridge`, `none` or `cni/<network>`."),
    hostname: f.string("The host name inside a network of its own."),
    ports: named("The ports to reserve.", port),
    dns: dns.keepsZero().api("DNS"),
    cni: cni.keepsZero().api("CNI").since("1.8.2"),
    mbits: f.integer("Bandwidth, which Nomad no longer schedules by.").api("MBits"),
  },
  {
    write: ({ Ports, ...body }) => ({
      ...body,
      ReservedPorts: asList(Ports).filter(isStatic),
      DynamicPorts: asList(Ports).filter((port) => !isStatic(port)),
    }),
    read: ({ ReservedPorts, DynamicPorts, ...object }) => ({
      ...object,
      Ports: [...asList(ReservedPorts), ...asList(DynamicPorts)],
    }),
  },
);

import * as f from "../../model/fields.ts";
import { failoverPolicy, namedBlocks, prioritizeByLocality, tenancy } from "./fields.ts";
import { defineTypedEntry } from "./typed.ts";

const target = {
  service: f.string("The service to use instead, where it is another."),
  serviceSubset: f.string("Its subset, where that is not the default one."),
  ...tenancy,
  datacenter: f.string("Its datacenter, where that is another."),
  peer: f.string("The peer that exports it."),
};

const samenessGroup = f.string("A sameness group whose members are tried in order.").since("Enterprise 1.16");

const loadBalancer = {
  policy: f.string("`random`, `round_robin`, `least_request`, `ring_hash` or `maglev`."),
  leastRequestConfigs: f
    .single("Settings for `least_request`.", { choiceCount: f.integer("How many instances are compared each time.") })
    .api("LeastRequestConfig"),
  ringHashConfigs: f
    .single("Settings for `ring_hash`.", {
      minimumRingSize: f.integer("The fewest places on the ring."),
      maximumRingSize: f.integer("The most places on the ring."),
    })
    .api("RingHashConfig"),
  hashPolicies: f.objectList("What `ring_hash` and `maglev` hash, in order.", {
    field: f.string("`header`, `cookie` or `query_parameter`."),
    fieldValue: f.string("The name of that header, cookie or parameter."),
    sourceIp: f.boolean("Hashes the caller's address instead of a field."),
    terminal: f.boolean("Skips the later policies when this one gives a hash."),
    cookieConfigs: f
      .single("The cookie to set when a request has none.", {
        session: f.boolean("Makes it last for the browser's session."),
        ttl: f.duration("How long it lasts."),
        path: f.string("The path that it applies to."),
      })
      .api("CookieConfig"),
  }),
};

export const configEntryServiceResolver = defineTypedEntry({
  name: "ConfigEntryServiceResolver",
  kind: "service-resolver",
  description: "Which instances answer for a service: subsets, redirects, failover and load balancing.",
  example: { name: "shop", subsets: [{ name: "blue", filter: "Service.Meta.lane == blue", onlyPassing: true }] },
  misrecorded: ["cookieConfigs"],
  fields: {
    connectTimeout: f.duration("How long a new connection to the service may take."),
    requestTimeout: f.duration("How long an HTTP request to the service may take.").since("1.14.5"),
    defaultSubset: f.string("The subset for traffic that asks for none."),
    subsets: namedBlocks("Named groups of instances.", "name", {
      name: f.string("The subset's name.").required(),
      filter: f.string("The filter expression that selects its instances.").required(),
      onlyPassing: f.boolean("Also leaves out the instances whose checks only warn.").required(),
    }),
    redirects: f.single("Sends all traffic elsewhere.", { ...target, samenessGroup }).api("Redirect"),
    failovers: namedBlocks("Where traffic goes when no instance is healthy.", "subsetName", {
      subsetName: f.string("The subset that this is for, or `*` for any.").required(),
      service: target.service,
      serviceSubset: target.serviceSubset,
      namespace: tenancy.namespace,
      samenessGroup,
      datacenters: f.stringList("The datacenters to try, in order."),
      targets: f.objectList("The targets to try, in order.", target),
      policy: f.object("The order in which to try them.", failoverPolicy).since("Enterprise 1.16").addition(),
    }).api("Failover"),
    loadBalancers: f.single("How requests are spread over the instances.", loadBalancer).api("LoadBalancer"),
    prioritizeByLocality: prioritizeByLocality.addition(),
  },
});

import * as f from "../../model/fields.ts";
import { mapValues } from "../../model/value.ts";
import { defineTypedEntry } from "./typed.ts";

const rates = {
  readRate: f.number("The most reads in a second."),
  writeRate: f.number("The most writes in a second."),
};

const CATEGORIES = {
  acl: "ACLs",
  autoConfig: "the agents' automatic configuration",
  catalog: "the catalog",
  configEntry: "config entries",
  connectCa: "the mesh's CA",
  coordinate: "network coordinates",
  dataPlane: "Consul Dataplane",
  discoveryChain: "discovery chains",
  dns: "DNS",
  federationState: "the federation's state",
  health: "health",
  intention: "intentions",
  internal: "Consul's internal endpoints",
  kv: "keys",
  peering: "peerings",
  peerStream: "the streams between peers",
  preparedQuery: "prepared queries",
  resource: "the resource API",
  serverDiscovery: "finding servers",
  session: "sessions",
  subscribe: "event subscriptions",
  tenancy: "namespaces and partitions",
  txn: "transactions",
};

export const configEntryControlPlaneRequestLimit = defineTypedEntry({
  name: "ConfigEntryControlPlaneRequestLimit",
  kind: "control-plane-request-limit",
  description: "Limits the requests that each IP address may make of the servers.",
  addition: true,
  example: { name: "global", mode: "enforcing", readRate: 500, writeRate: 100 },
  fields: {
    mode: f
      .enumeration("Whether requests past a limit are refused, only logged, or not counted.", [
        "enforcing",
        "permissive",
        "disabled",
      ])
      .required(),
    ...rates,
    ...mapValues(CATEGORIES, (what) => f.object(`Other limits for the requests about ${what}.`, rates)),
  },
});

export const configEntryRateLimit = defineTypedEntry({
  name: "ConfigEntryRateLimit",
  kind: "rate-limit",
  description: "Limits the requests that the servers take from all callers together.",
  addition: true,
  example: { config: { readRate: 500, writeRate: 100, priority: true } },
  fields: {
    config: f
      .object("The limits. A rate that is left out is unlimited.", {
        readRate: rates.readRate.keepsZero(),
        writeRate: rates.writeRate.keepsZero(),
        priority: f.boolean("Puts these limits in force, ahead of those in the servers' own configuration."),
        excludeEndpoints: f.stringList("RPC methods that are never limited, such as `Status.Leader`."),
      })
      .required(),
  },
});

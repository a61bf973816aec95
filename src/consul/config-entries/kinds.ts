/** What is known about each kind of config entry. A kind that is not here still works. */
import { own } from "../../model/value.ts";

interface KindFacts {
  /** The first Consul release that has the kind. */
  since: string;
  /** Entries of this kind belong to a partition, not to a namespace. */
  isPartitionWide?: true;
  /** The only name that Consul takes. */
  fixedName?: string;
  /** Consul's controllers keep a `Status` in entries of this kind. */
  hasStatus?: true;
}

const KINDS: Record<string, KindFacts> = {
  "service-defaults": { since: "1.5" },
  "proxy-defaults": { since: "1.5", isPartitionWide: true, fixedName: "global" },
  "service-resolver": { since: "1.6" },
  "service-router": { since: "1.6" },
  "service-splitter": { since: "1.6" },
  "ingress-gateway": { since: "1.8" },
  "terminating-gateway": { since: "1.8" },
  "service-intentions": { since: "1.9" },
  mesh: { since: "1.10", isPartitionWide: true, fixedName: "mesh" },
  "exported-services": { since: "1.13", isPartitionWide: true },
  "api-gateway": { since: "1.15", hasStatus: true },
  "http-route": { since: "1.15", hasStatus: true },
  "tcp-route": { since: "1.15", hasStatus: true },
  "inline-certificate": { since: "1.15" },
  "jwt-provider": { since: "1.16", isPartitionWide: true },
  "sameness-group": { since: "Enterprise 1.16", isPartitionWide: true },
  "control-plane-request-limit": { since: "Enterprise 1.16", isPartitionWide: true },
  "file-system-certificate": { since: "1.19" },
  "rate-limit": { since: "Enterprise 2.0", isPartitionWide: true, fixedName: "global" },
};

export const knownKinds = Object.keys(KINDS);

export const factsOf = (kind: string): KindFacts | undefined => own(KINDS, kind);

/** The name that follows from the kind, if one does. Exports are named after their partition. */
export const impliedName = (kind: string, partition?: string): string | undefined =>
  kind === "exported-services" ? partition || "default" : factsOf(kind)?.fixedName;

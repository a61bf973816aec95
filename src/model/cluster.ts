/** Where a resource's requests go, and how one cluster is told from another. */

/** Where requests go. An empty part is left out of them, whatever the environment says. */
export type Place = Partial<Record<"region" | "datacenter" | "namespace" | "partition", string>>;

export const regionIn = (place: Place | undefined): string | undefined => place?.region ?? place?.datacenter;

/** How a package finds out where its requests go, and sends them elsewhere. */
export interface Places<C> {
  /** Where requests go now, or would go in this region or datacenter. */
  current(client: C, region?: string): Promise<Place>;
  at(client: C, place: Place): C;
  /** Nomad's regions or Consul's datacenters. */
  regions(client: C): Promise<string[]>;
  /** The servers of this region or datacenter, or else those of the agent's own. */
  cluster(client: C, region: string | undefined): Promise<LiveCluster>;
}

/** What the state records of a cluster. */
export interface Cluster {
  /** Consul's trust domain, which never changes. */
  id?: string;
  /** Nomad's signing keys and the token's accessor. Each is unique, but each is replaced at some point. */
  marks: string[];
  /** Each server's Raft address, then its ID after a slash if the token may read that. */
  servers: string[];
  /** A Raft index that the cluster has reached. */
  index: number;
}

export interface LiveCluster extends Cluster {
  /** A Raft index at which the cluster already had one of its present signing keys. */
  keysIndex?: number;
}

/** `unsure` is a cluster that could be the recorded one, if all its keys and servers have been replaced since. */
export function compareClusters(recorded: Cluster, live: LiveCluster): "same" | "other" | "unsure" {
  if (recorded.id && live.id) return recorded.id === live.id ? "same" : "other";
  if (recorded.marks.some((mark) => live.marks.includes(mark))) return "same";
  if (!recorded.id && recorded.marks.length + recorded.servers.length === 0) return "same";
  const pairs = recorded.servers.flatMap((was) => live.servers.map((is) => [was.split("/"), is.split("/")]));
  if (pairs.some(([was, is]) => was?.[1] && was[1] === is?.[1])) return "same";
  // The same cluster gets new keys after the recorded index. A rebuilt one creates them at a low index.
  const hasGoneBack = live.keysIndex ? live.keysIndex <= recorded.index : !live.id && live.index < recorded.index;
  if (hasGoneBack) return "other";
  return pairs.some(([was, is]) => was?.[0] === is?.[0] && !(was?.[1] && is?.[1])) ? "same" : "unsure";
}

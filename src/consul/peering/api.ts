import { ignoring } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import { poller } from "../../http/poll.ts";
import type { Context } from "../../model/context.ts";
import * as f from "../../model/fields.ts";
import type { ConsulClient } from "../client/client.ts";
import { partition, type Scope } from "../client/scope.ts";

interface ApiPeering {
  ID: string;
  Name: string;
  State: string;
  PeerID?: string;
  PeerServerAddresses?: string[];
}

type End = Scope & { peerName: string };

export const peeringInputs = {
  peerName: f.string("What this cluster calls the other one.").required().replaces(),
  meta: f.stringMap("Labels for the peering.").replaces(),
  partition,
};

export const peeringStatus = {
  state: f.string("How the peering stands, such as `PENDING`, `ACTIVE` or `FAILING`."),
  deletedAt: f.string("When its deletion began, if it has."),
  peerId: f.string("The ID that the other cluster has for the peering."),
  peerCaPems: f.stringList("The other cluster's root certificates."),
  peerServerName: f.string("The name in the other cluster's server certificates."),
  peerServerAddresses: f.stringList("Where the other cluster's servers are dialled."),
};

export const peeringName = ({ peerName, partition }: End) => `peering ${partition || "default"}/${peerName}`;

/** Consul refuses a caller that may not read peerings, so this message proves an absence. */
export const findPeering = (consul: ConsulClient, name: string) =>
  consul.get<ApiPeering>(path`/v1/peering/${name}`).catch(ignoring(/^Peering not found/));

export async function findLivePeering(consul: ConsulClient, name: string) {
  const peering = await findPeering(consul, name);
  return peering?.State === "DELETING" ? undefined : peering;
}

/** Consul deletes in the background, and refuses the name until it has finished. */
export async function deletePeering(old: End, context: Context<ConsulClient>): Promise<void> {
  const consul = context.client.in(old);
  await consul.delete(path`/v1/peering/${old.peerName}`);
  const pause = poller(context, Number.POSITIVE_INFINITY);
  while ((await findPeering(consul, old.peerName))?.State === "DELETING") {
    await pause("Consul is removing what the peer had shared");
  }
}

/** Only the end that dials knows the other's addresses. */
export async function listPeerings(consul: ConsulClient, end: "dialling" | "accepting") {
  const all = await consul.list<ApiPeering>("/v1/peerings").catch(ignoring(404, /peering must be enabled/i));
  return (all ?? [])
    .filter(
      ({ State, PeerServerAddresses }) =>
        State !== "DELETING" && !PeerServerAddresses?.length === (end === "accepting"),
    )
    .map(({ Name }) => ({ id: Name, name: Name }));
}

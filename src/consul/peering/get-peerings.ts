import { fromApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { scopeName } from "../client/scope.ts";
import { defineFunction } from "../define.ts";
import { findPeering, peeringStatus } from "./api.ts";

const partition = scopeName("The admin partition to look in.");
const details = { meta: f.stringMap("The peering's labels."), ...peeringStatus };

const peer = {
  id: f.string("The peering's ID in this cluster."),
  name: f.string("What this cluster calls the other one."),
  partition: f.string("The admin partition that holds it."),
  ...details,
};

export const getPeering = defineFunction({
  name: "getPeering",
  description: "Reads one cluster peering.",
  since: "1.13",
  example: { peerName: "west" },
  inputs: { peerName: peer.name.required(), partition },
  outputs: details,

  async call({ peerName, ...scope }, { client }) {
    const found = await findPeering(client.in(scope), peerName);
    if (!found) throw new Error(`Consul has no peering named "${peerName}"`);
    return { id: found.ID, ...fromApi(details, found) };
  },
});

export const getPeerings = defineFunction({
  name: "getPeerings",
  description: "Lists the cluster's peerings.",
  since: "1.13",
  example: {},
  inputs: { partition },
  outputs: { peers: f.objectList("The peerings.", peer) },

  async call(scope, { client }) {
    const found = await client.in(scope).list<object>("/v1/peerings");
    return { id: "peers", peers: found.map((each) => fromApi(peer, each)) };
  },
});

import { fromApi, toApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { createIndexOf, fromStored } from "../../model/ownership.ts";
import { inPartition } from "../client/body-scope.ts";
import { defineResource } from "../define.ts";
import { deletePeering, findLivePeering, listPeerings, peeringInputs, peeringName, peeringStatus } from "./api.ts";

const inputs = {
  ...peeringInputs,
  peeringToken: f
    .string("The token that a PeeringToken made in the other cluster.")
    .required()
    .secret()
    .replaces()
    .unreadable()
    .meaning((token) => token.trim())
    .convert({ toApi: (token) => token.trim() }),
};

/** A token is JSON in base64, which names the peering that it was made for. */
const isMadeFor = (token: string, peerId = "") => peerId !== "" && Buffer.from(token.trim(), "base64").includes(peerId);

export const peering = defineResource({
  name: "Peering",
  description: "The dialling end of a peering with another cluster.",
  since: "1.13",
  example: { peerName: "west", peeringToken: "eyJDQSI6…" },
  importId: "<peer name>",
  inputs,
  outputs: peeringStatus,

  identity: {
    holdsData: true,
    id: ({ peerName }) => peerName,
    owns: peeringName,
    async find({ peerName, peeringToken, ...scope }, { client }) {
      const live = await findLivePeering(client.in(scope), peerName);
      // A peering token works once, so a peering that was made from it comes from a killed run of this resource.
      return live && { id: peerName, createIndex: createIndexOf(live), isFree: isMadeFor(peeringToken, live.PeerID) };
    },
  },

  async create(peering, { client, checkpoint }) {
    const consul = client.in(peering);
    const lookUp = async () => {
      const live = await findLivePeering(consul, peering.peerName);
      return isMadeFor(peering.peeringToken, live?.PeerID) ? live : undefined;
    };
    const body = await inPartition(consul, toApi(inputs, peering));
    if (!(await lookUp())) await consul.post("/v1/peering/establish", body, { lookUp });
    checkpoint({});
    return fromApi(peeringStatus, await findLivePeering(consul, peering.peerName));
  },
  async read(known, { client }) {
    const live = await findLivePeering(client.in(known), known.id);
    return live && { ...fromStored({ meta: inputs.meta, ...peeringStatus }, live), peerName: live.Name };
  },
  delete: deletePeering,
  list: (_, { client }) => listPeerings(client, "dialling"),
});

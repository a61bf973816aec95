import { toApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { fromStored } from "../../model/ownership.ts";
import { inPartition } from "../client/body-scope.ts";
import { defineResource } from "../define.ts";
import { deletePeering, findLivePeering, listPeerings, peeringInputs, peeringName } from "./api.ts";

const inputs = {
  ...peeringInputs,
  serverExternalAddresses: f
    .stringList("The `host:port` addresses that the other cluster should dial, such as a load balancer's.")
    .replaces()
    .unreadable(),
};

export const peeringToken = defineResource({
  name: "PeeringToken",
  description: "The accepting end of a peering, with the token that lets another cluster dial it.",
  since: "1.13",
  example: { peerName: "east" },
  importId: "<peer name>",
  inputs,
  outputs: {
    peeringToken: f
      .string("The token for the other cluster's Peering. It is empty after an import.")
      .secret()
      .stable()
      .csharpName("Token"),
  },

  identity: {
    holdsData: true,
    id: ({ peerName }) => peerName,
    owns: peeringName,
  },

  async create(peering, { client }) {
    const consul = client.in(peering);
    const body = await inPartition(consul, toApi(inputs, peering));
    const made = await consul.post<{ PeeringToken: string }>("/v1/peering/token", body);
    return { peeringToken: made.PeeringToken };
  },
  async read(known, { client }) {
    const live = await findLivePeering(client.in(known), known.id);
    return live && { ...fromStored({ meta: inputs.meta }, live), peerName: live.Name };
  },
  delete: deletePeering,
  list: (_, { client }) => listPeerings(client, "accepting"),
});

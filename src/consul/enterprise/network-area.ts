import { createOnce, idOf } from "../../http/create.ts";
import { path } from "../../http/path.ts";
import { fromApi, toApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import type { ConsulClient } from "../client/client.ts";
import { inRecordedScope } from "../client/own-token.ts";
import { datacenter, splitImportId, token } from "../client/scope.ts";
import { defineResource } from "../define.ts";

const inputs = {
  peerDatacenter: f.string("The datacenter on the other side.").required().replaces(),
  retryJoins: f
    .stringList("The addresses of its servers, which are tried until one answers.")
    .api("RetryJoin")
    .replaces(),
  useTls: f.boolean("Whether gossip across the area uses TLS."),
  datacenter,
  token,
};

interface ApiArea {
  ID: string;
  PeerDatacenter: string;
}

/** Consul refuses the list to a token that may not see it, so the list also proves an absence. */
const areasOf = (consul: ConsulClient) => consul.list<ApiArea>("/v1/operator/area");
const findArea = async (consul: ConsulClient, id: string) => (await areasOf(consul)).find(({ ID }) => ID === id);

export const networkArea = defineResource({
  name: "NetworkArea",
  description: "One side of a direct link between two datacenters.",
  since: "Enterprise",
  example: { peerDatacenter: "dc2", retryJoins: ["10.2.0.10"], useTls: true },
  importId: "[<datacenter>/]<area ID>",
  inputs,

  identity: {
    // A datacenter has at most one area for each peer.
    owns: (area) => `network area ${area.peerDatacenter}`,
    async find(area, { client }) {
      const found = (await areasOf(client.in(area))).find(
        ({ PeerDatacenter }) => PeerDatacenter === area.peerDatacenter,
      );
      return found && { ...fromApi(inputs, found), id: found.ID };
    },
  },
  importIdOf: ({ datacenter, id }) => (datacenter ? `${datacenter}/${id}` : id),
  parseId(importId) {
    const [datacenter, id] = splitImportId(importId);
    return { id, datacenter };
  },

  create: (area, { client, lookUp }) =>
    createOnce(client.in(area), {
      method: "POST",
      path: "/v1/operator/area",
      body: toApi(inputs, area),
      lookUp,
      stateOf: idOf,
    }),
  async update(area, { id }, { client }) {
    await client.in(area).put(path`/v1/operator/area/${id}`, { ...toApi(inputs, area), UseTLS: area.useTls ?? false });
  },
  read: async (known, context) =>
    fromApi(inputs, await inRecordedScope(known, context, (consul) => findArea(consul, known.id))),
  delete: (old, context) =>
    inRecordedScope(old, context, async (consul) => {
      if (await findArea(consul, old.id)) await consul.delete(path`/v1/operator/area/${old.id}`);
    }),
  async list(_, { client }) {
    const areas = (await client.isEnterprise()) ? await areasOf(client) : [];
    return areas.map(({ ID, PeerDatacenter }) => ({ id: ID, name: PeerDatacenter }));
  },
});

import * as f from "../../model/fields.ts";
import { inRecordedScope } from "../client/own-token.ts";
import { datacenter, partition, token } from "../client/scope.ts";
import { defineResource } from "../define.ts";
import { deregister, externalNodes, findNode, nodeIdentity, notEmpty, registerNode } from "./api.ts";

export const node = defineResource({
  name: "Node",
  description: "A catalog node that runs no agent. Deleting it removes its services and checks too.",
  example: { name: "db-1", address: "192.0.2.10", meta: { "external-node": "true" } },
  importId: "<node name>",
  inputs: {
    name: f.name("The node's name.").replaces(),
    address: f.string("The node's IP address or host name.").required().validate(notEmpty),
    meta: f.stringMap("The node's metadata."),
    datacenter,
    partition,
    token,
  },

  id: ({ name, address }) => `${name}-${address}`,
  identity: (node) => nodeIdentity(node, node.name),

  async write(node, { client, log }) {
    const consul = client.in(node);
    const live = await findNode(consul, node.name);
    await registerNode(consul, node.name, node.address, live?.node, node.meta ?? {});
    if (!live || live.node.Address === node.address) return;
    const behind = [...live.services.values()].filter(({ Address }) => Address === live.node.Address);
    if (behind.length === 0) return;
    log.warn(
      `These services still have the node's old address: ${behind.map(({ ID }) => ID).join(", ")}. ` +
        "A Service follows its node only when it is given the Node's address.",
    );
  },
  async read(known, context) {
    const name = known.name ?? known.id;
    const live = await inRecordedScope(known, context, (consul) => findNode(consul, name));
    return live && { name, address: live.node.Address, meta: live.node.Meta ?? {} };
  },
  delete: (old, context) => inRecordedScope(old, context, (consul) => deregister(consul, old.name)),
  list: async (_, { client }) => (await externalNodes(client)).map((name) => ({ id: name, name })),
});

import * as f from "../../model/fields.ts";
import { createIndexOf } from "../../model/ownership.ts";
import { inRecordedScope } from "../client/own-token.ts";
import { datacenter, partition, token } from "../client/scope.ts";
import { defineResource } from "../define.ts";
import { createNode, externalNodes, findNode, nodeName, notEmpty, registerNode, removeNode } from "./api.ts";

export const node = defineResource({
  name: "Node",
  description:
    "A catalog node that runs no agent. Deleting it leaves it in the catalog while others have services on it.",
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

  identity: { id: ({ name, address }) => `${name}-${address}`, owns: (node) => nodeName(node, node.name) },
  importIdOf: ({ name }) => name,

  async write(node, { client, old, log }) {
    const consul = client.in(node);
    if (!old) return createNode(consul, node.name, node.address, node.meta);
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
    return (
      live && { name, address: live.node.Address, meta: live.node.Meta ?? {}, createIndex: createIndexOf(live.node) }
    );
  },
  delete: (old, context) => inRecordedScope(old, context, (consul) => removeNode(consul, old.name, context)),
  list: async (_, { client }) => (await externalNodes(client)).map((name) => ({ id: name, name })),
});

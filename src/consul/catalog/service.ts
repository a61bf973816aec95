import * as f from "../../model/fields.ts";
import { datacenter, namespace, partition } from "../client/scope.ts";
import { defineResource } from "../define.ts";
import { type ApiService, deregister, externalNodes, nameOnNode, visibleNode } from "./api.ts";
import { planChecks } from "./checks.ts";
import { instance, readInstance, registerInstance } from "./instance.ts";

const idOf = ({ serviceId, name }: { serviceId?: string; name: string }) => serviceId || name;

const importIdOf = (node: string, id: string) => `${node.replaceAll("/", "%2F")}/${id}`;

const isManagedElsewhere = ({ ID, Service, Meta }: ApiService) =>
  Service === "consul" || ID.startsWith("_nomad-") || Meta?.["external-source"] === "nomad";

export const service = defineResource({
  name: "Service",
  description: "One instance of a service in the catalog, on a node that runs no agent.",
  example: { name: "ledger", node: "db-1", port: 5432, tags: ["primary"] },
  importId: "<node name>/<service ID>",
  inputs: {
    ...instance,
    external: f
      .boolean("Has no effect.")
      .local()
      .meaning(() => null)
      .deprecated("it has no effect, and can be removed."),
    datacenter,
    namespace,
    partition,
  },

  check: ({ port, ports }) => [Boolean(port && ports?.length) && "port and ports exclude each other"],
  identity: {
    id: idOf,
    owns: (service) => nameOnNode(service, service.node, "service", idOf(service)),
    parts: (service) => service.checks?.map(({ checkId }) => nameOnNode(service, service.node, "check", checkId)) ?? [],
  },
  importIdOf: ({ node, id }) => importIdOf(node, id),
  parseId(importId) {
    const [, node, id] = /^([^/]+)\/(.+)$/s.exec(importId) ?? [];
    if (!node || !id) throw new Error("the node or the service ID is missing");
    return { node: node.replaceAll("%2F", "/"), id };
  },
  trim: (inputs) => ({ ...inputs, serviceId: inputs.serviceId === inputs.name ? undefined : inputs.serviceId }),

  // The preview reads no checks from the server, so it finds only a check that two services of the program declare.
  preview: async (service, old, { client, ownership }) =>
    void (await planChecks(
      { ...service, ...client.in(service).scope, serviceId: idOf(service) },
      old?.checks,
      [],
      ownership,
    )),
  write: (service, context) => registerInstance(context.client.in(service), service, context),
  read: (known, { client, readOnce }) => readInstance(client.in(known), known, readOnce),
  delete: (old, { client }) => deregister(client.in(old), old.node, { ServiceID: old.id }),
  async list(_, { client }) {
    const onNode = async (node: string) =>
      [...((await visibleNode(client, node))?.services.values() ?? [])]
        .filter((service) => !isManagedElsewhere(service))
        .map(({ ID }) => ({ id: importIdOf(node, ID), name: `${ID}-${node}` }));
    return (await Promise.all((await externalNodes(client)).map(onNode))).flat();
  },
});

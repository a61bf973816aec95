/** One instance of a service in the catalog: its fields, and how it is read and registered. */

import { toApi } from "../../model/api.ts";
import type { WriteContext } from "../../model/context.ts";
import type { Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import { fromStored } from "../../model/ownership.ts";
import { mapValues } from "../../model/value.ts";
import type { ConsulClient } from "../client/client.ts";
import { AGENT_CHECK, type ApiService, caseless, checksOn, deregister, findNode, notEmpty, register } from "./api.ts";
import { takeChecks } from "./check-owners.ts";
import { checkFromApi, checks, checkToApi } from "./checks.ts";

/** The bridged provider marks its services so, and people filter on that. */
const [SOURCE_KEY, SOURCE] = ["external-source", "terraform"];

export const port = f
  .integer("The service's port.")
  .validate((number) => (number < 0 || number > 65535 ? "must be between 0 and 65535" : undefined));

const withDefaults = (weights: Record<string, number>) => ({ passing: 1, warning: 1, ...weights });

const service = {
  name: f.name("The service's name.").replaces().api("Service"),
  serviceId: f.string("This instance's ID on its node. The default is the name.").computed().replaces().api("ID"),
  address: f.string("The service's address. A new service defaults to its node's.").computed(),
  port,
  tags: f.stringList("The service's tags."),
  enableTagOverride: f.boolean("Lets others change the tags without an agent setting them back."),
  meta: f.stringMap("The service's metadata."),
  weights: f
    .map("Its weight in DNS answers, under the keys `passing` and `warning`. Each is 1 by default.", f.integer())
    .validate((weights) => {
      if (Object.keys(withDefaults(weights)).length > 2) return "takes only passing and warning";
      // Consul would put its defaults in place of both, and the difference would never go.
      return weights.passing === 0 ? "must have a passing weight of at least 1" : undefined;
    })
    .meaning(withDefaults)
    .convert({
      toApi: ({ passing = 1, warning = 1 }) => ({ Passing: passing, Warning: warning }),
      fromApi: ({ Passing, Warning }) =>
        mapValues({ passing: Passing, warning: Warning }, (weight) => (weight === 1 ? undefined : weight)),
    }),
};

export const instance = {
  ...service,
  node: f.string("The node that it is on, which must exist.").required().replaces().validate(notEmpty),
  checks,
};

type Instance = Values<typeof instance>;

export async function readInstance(consul: ConsulClient, node: string, serviceId: string, knownMeta = {}) {
  const live = (await findNode(consul, node, [serviceId]))?.services.get(serviceId);
  if (!live) return undefined;
  const isOurMark = (key: string, value: string) => key === SOURCE_KEY && value === SOURCE && !(key in knownMeta);
  const liveChecks = (await checksOn(consul, node)).filter(({ ServiceID }) => ServiceID === serviceId);
  return {
    ...fromStored(service, live),
    meta: mapValues(live.Meta ?? {}, (value, key) => (isOurMark(key, value) ? undefined : value)),
    checks: liveChecks.map(checkFromApi),
  };
}

export async function registerInstance(
  consul: ConsulClient,
  wanted: Instance,
  {
    old,
    log,
    checkpoint,
    ownership,
  }: WriteContext<ConsulClient, unknown, Partial<Instance>> & { old: Instance | undefined },
) {
  const { node, checks = [] } = wanted;
  const serviceId = wanted.serviceId || wanted.name;
  const [host, hostChecks] = await Promise.all([findNode(consul, node), checksOn(consul, node)]);
  if (!host) throw new Error(`node "${node}" is not in the catalog. Make it with a Node, and pass that Node's name.`);
  if (hostChecks.some(({ CheckID }) => CheckID === AGENT_CHECK)) {
    log.warn(
      `Node "${node}" runs an agent, which soon removes services that it does not know. Use a Node of your own.`,
    );
  }
  const isWanted = (id: string) => checks.some(({ checkId }) => caseless(checkId) === caseless(id));
  const ofOthers = hostChecks.filter(({ ServiceID }) => caseless(ServiceID) !== caseless(serviceId));
  await takeChecks(
    consul.scope,
    ofOthers.filter(({ CheckID }) => isWanted(CheckID)),
    ownership,
  );

  const own = new Map(hostChecks.flatMap((check) => (check.ServiceID === serviceId ? [[check.CheckID, check]] : [])));
  const recorded = new Map(old?.checks?.map((check) => [check.checkId, check]));
  const address = wanted.address || (old ? "" : host.node.Address);
  await register(consul, {
    Node: node,
    Address: host.node.Address,
    SkipNodeUpdate: true,
    Service: {
      ...(old && unmodelled(host.services.get(serviceId))),
      ...toApi(service, { ...wanted, serviceId, address, meta: { [SOURCE_KEY]: SOURCE, ...wanted.meta } }),
    },
    Checks: checks.map((check) => ({
      ...checkToApi(check, recorded.get(check.checkId), own.get(check.checkId)),
      Node: node,
      ServiceID: serviceId,
    })),
  });

  const statusOf = (checkId: string) => own.get(checkId)?.Status ?? "critical";
  const registered = checks.map((check) => ({ ...check, status: check.status || statusOf(check.checkId) }));
  const leftOver = [...own.values()].filter(({ CheckID }) => !isWanted(CheckID) && (!old || recorded.has(CheckID)));
  checkpoint({ serviceId, address, checks: [...registered, ...leftOver.map(checkFromApi)] });
  for (const { CheckID } of leftOver) await deregister(consul, node, { CheckID });
  return { checks: registered };
}

/** What an imported service may have that no field here describes, and that registering again would erase. */
export function unmodelled(live: ApiService | undefined) {
  const { Kind, TaggedAddresses, Connect, Locality } = live ?? {};
  return { Kind, TaggedAddresses, Proxy: live?.Proxy, Connect, Locality };
}

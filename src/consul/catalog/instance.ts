/** One instance of a service in the catalog: its fields, and how it is read and registered. */

import { fromApi } from "../../model/api.ts";
import type { ReadOnce, WriteContext } from "../../model/context.ts";
import type { Fields, Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import { fromStored } from "../../model/ownership.ts";
import { toApiOver } from "../../model/unmodelled.ts";
import { mapValues } from "../../model/value.ts";
import type { ConsulClient } from "../client/client.ts";
import {
  AGENT_CHECK,
  type ApiService,
  caseless,
  checksOn,
  deregister,
  findNode,
  notEmpty,
  provenService,
  register,
} from "./api.ts";
import { checkFromApi, checks, checkToApi, planChecks } from "./checks.ts";

/** The bridged provider marks its services with this meta, and users filter on it. */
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
  ports: f
    .objectList("Several named ports, instead of `port`. When both are left out, those that it has stay.", {
      name: f.string("The port's name.").required(),
      port: port.required(),
      default: f.boolean("Makes it the port for callers that name none."),
    })
    .validate((ports) =>
      ports.length > 0 && ports.filter((each) => each.default).length !== 1 ? "must have one default" : undefined,
    )
    .computed()
    .since("1.22")
    .addition(),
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
  node: f
    .string("The node that it is on, which must exist.")
    .required()
    .replaces()
    .validate(notEmpty)
    .refersTo("Node", "name"),
  checks,
};

type Instance = Values<typeof instance>;

export async function readInstance(
  consul: ConsulClient,
  { node, id, meta: knownMeta = {} }: { node: string; id: string; meta?: object },
  readOnce: ReadOnce,
) {
  const key = JSON.stringify([consul.scope, node]);
  const host = await readOnce(`services ${key}`, () => findNode(consul, node));
  const live = host && (host.services.get(id) ?? (await provenService(consul, node, id)));
  if (!live) return undefined;
  const isOurMark = (key: string, value: string) => key === SOURCE_KEY && value === SOURCE && !(key in knownMeta);
  const checksByService = await readOnce(`checks ${key}`, async () =>
    Map.groupBy(await checksOn(consul, node), ({ ServiceID }) => ServiceID),
  );
  return {
    ...fromStored(service, withOnePortField(live)),
    meta: mapValues(live.Meta ?? {}, (value, key) => (isOurMark(key, value) ? undefined : value)),
    checks: (checksByService.get(id) ?? []).map(checkFromApi),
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
    given,
  }: WriteContext<ConsulClient, Instance, Partial<Instance>> & { old: Instance | undefined },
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
  const { removed } = await planChecks(
    { ...consul.scope, node, serviceId, checks },
    old?.checks,
    hostChecks,
    ownership,
  );

  const own = new Map(hostChecks.flatMap((check) => (check.ServiceID === serviceId ? [[check.CheckID, check]] : [])));
  const recorded = new Map(old?.checks?.map((check) => [check.checkId, check]));
  const address = wanted.address || (old ? "" : host.node.Address);
  const meta = { [SOURCE_KEY]: SOURCE, ...wanted.meta };
  const live = old && host.services.get(serviceId);
  const ports = wanted.port ? [] : (given.ports ?? fromApi(service, live)?.ports ?? []);
  await register(consul, {
    Node: node,
    Address: host.node.Address,
    SkipNodeUpdate: true,
    Service: registration(service, { ...wanted, serviceId, address, ports, meta }, live),
    Checks: checks.map((check) => ({
      ...checkToApi(check, recorded.get(check.checkId), own.get(check.checkId)),
      Node: node,
      ServiceID: serviceId,
    })),
  });

  const statusOf = (checkId: string) => own.get(checkId)?.Status ?? "critical";
  const registered = checks.map((check) => ({ ...check, status: check.status || statusOf(check.checkId) }));
  const leftOver = [...own.values()].filter(({ CheckID }) => removed.includes(caseless(CheckID)));
  checkpoint({ serviceId, address, ports, checks: [...registered, ...leftOver.map(checkFromApi)] });
  for (const { CheckID } of leftOver) await deregister(consul, node, { CheckID });
  return { checks: registered };
}

/** These fields say where the service is. The request gives that in other ways. */
const PLACE = /^(Datacenter|Namespace|Partition|PeerName)$/;

/** The body that registers a service again. A single `port` replaces a list of ports. */
export function registration<F extends Fields>(fields: F, values: Partial<Values<F>>, live: ApiService | undefined) {
  const body = toApiOver(fields, values, live, PLACE);
  return body.Port ? { ...body, Ports: undefined } : body;
}

/** Consul may repeat the default port of a list as `Port`, but accepts only one of the two fields. */
export const withOnePortField = (live: ApiService): ApiService => (live.Ports?.length ? { ...live, Port: 0 } : live);

/** The catalog's objects, and the calls that its resources share. */

import { randomUUID } from "node:crypto";
import { ignoring, isRefusal } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import { poller } from "../../http/poll.ts";
import type { Operation } from "../../model/context.ts";
import { AlreadyExists } from "../../model/ownership.ts";
import { withUnmodelled } from "../../model/unmodelled.ts";
import type { Bag } from "../../model/value.ts";
import { inPartition, tenancy } from "../client/body-scope.ts";
import { type ConsulClient, FILTERED } from "../client/client.ts";
import { reportsFiltering } from "../client/facts.ts";
import type { Scope } from "../client/scope.ts";
import { isAbsence, isStale, notPermitted, transact, transactReads } from "../client/transaction.ts";

export interface ApiNode {
  ID: string;
  Node: string;
  Address: string;
  TaggedAddresses: Record<string, string> | null;
  Meta: Record<string, string> | null;
}

export interface ApiService {
  ID: string;
  Service: string;
  Address: string;
  Meta: Record<string, string> | null;
  Port: number;
  Ports?: object[] | null;
}

export interface ApiCheck {
  Node: string;
  CheckID: string;
  ServiceID: string;
  Status: string;
  Output: string;
  Definition: object;
}

interface CatalogNode {
  node: ApiNode;
  services: Map<string, ApiService>;
  /** Consul has said that the token hides some services. */
  isFiltered?: boolean;
}

/** Only a node that runs an agent has this check. */
export const AGENT_CHECK = "serfHealth";

export const notEmpty = (text: string) => (text === "" ? "cannot be empty" : undefined);

/** Consul takes the names of nodes, and the IDs of services and checks, without regard to case. */
export const caseless = (id: string): string => id.toLowerCase();

/** These functions name objects for `context.ownership`. */
export const nodeName = ({ partition }: Scope, node: string): string =>
  `node ${partition || "default"}/${caseless(node)}`;

export const nameOnNode = (scope: Scope, node: string, kind: "service" | "check", id: string): string =>
  `${nodeName(scope, node)} ${kind} ${scope.namespace || "default"}/${caseless(id)}`;

/** A node with the services that the token can see, or `undefined` when it is missing or hidden. */
export async function visibleNode(consul: ConsulClient, name: string): Promise<CatalogNode | undefined> {
  type Reply = { Node: ApiNode; Services: Record<string, ApiService> | null } | null;
  const { body: found, headers } = await consul.request<Reply>("GET", path`/v1/catalog/node/${name}`);
  // For a name that no node has, such as "db", Consul 1.14.11 returns the node whose ID starts with it.
  if (found?.Node.Node.toLowerCase() !== name.toLowerCase()) return undefined;
  return { node: found.Node, services: new Map(Object.entries(found.Services ?? {})), isFiltered: FILTERED in headers };
}

/** Like `visibleNode`, but the node or one of the `expected` services is left out only when it is proven missing. */
export async function findNode(consul: ConsulClient, name: string, expected: string[] = []) {
  const found = (await visibleNode(consul, name)) ?? (await provenNode(consul, name));
  if (!found) return undefined;
  for (const ID of expected.filter((id) => !found.services.has(id))) {
    const late = await provenService(consul, name, ID);
    if (late) found.services.set(ID, late);
  }
  return found;
}

/** A service that the node's list lacks, or `undefined` when it is proven missing. */
export async function provenService(consul: ConsulClient, node: string, ID: string): Promise<ApiService | undefined> {
  const operation = { Service: { Verb: "get", Node: node, Service: { ID, ...(await tenancy(consul)) } } };
  return (await getProven<{ Service: ApiService }>(consul, operation, node, `service "${ID}"`))?.Service;
}

async function provenNode(consul: ConsulClient, name: string): Promise<CatalogNode | undefined> {
  const operation = { Node: { Verb: "get", Node: { Node: name, Partition: (await tenancy(consul)).Partition } } };
  const late = await getProven<{ Node: ApiNode }>(consul, operation, name, `node "${name}"`);
  return late && { node: late.Node, services: new Map() };
}

/** The catalog answers alike for a missing object and a hidden one. A transaction tells them apart. */
async function getProven<R>(
  consul: ConsulClient,
  operation: object,
  node: string,
  what: string,
): Promise<R | undefined> {
  const outcome = await transactReads<R>(consul, [operation]);
  if (!outcome) return proveNothingHidden(consul, node, what);
  const { results, rejections } = outcome;
  const [rejection] = rejections;
  if (rejection && !isAbsence(rejection)) throw new Error(`Consul refused to read ${what}: ${rejection.What}`);
  if (!rejection && results.length === 0)
    throw notPermitted(`read ${what}`, "Node" in operation ? "node:read" : "service:read");
  return results[0];
}

/** Without transactions, an absence is proven only by Consul not marking the node's answer as filtered. */
async function proveNothingHidden(consul: ConsulClient, node: string, what: string): Promise<undefined> {
  const { headers } = await consul.request("GET", path`/v1/catalog/node/${node}`);
  if (FILTERED in headers) throw notPermitted(`read all of node "${node}"`, "node:read and service:read");
  if (await reportsFiltering(consul)) return undefined;
  throw new Error(
    `cannot tell whether ${what} is missing or hidden. Where PUT /v1/txn is refused, that takes a token and Consul 1.13 or newer.`,
  );
}

export const checksOn = async (consul: ConsulClient, node: string): Promise<ApiCheck[]> =>
  (await consul.get<ApiCheck[] | null>(path`/v1/health/node/${node}`)) ?? [];

const write = async (consul: ConsulClient, verb: "register" | "deregister", body: Bag) =>
  consul.put(`/v1/catalog/${verb}`, await inPartition(consul, body));

export const register = (consul: ConsulClient, body: Bag) => write(consul, "register", body);

/** Registering replaces the whole node, so the fields that the program does not manage are sent back unchanged. */
export function registerNode(consul: ConsulClient, name: string, address: string, live?: ApiNode, meta = live?.Meta) {
  const body = { Node: name, Address: address, NodeMeta: meta };
  return register(consul, withUnmodelled({}, body, live, /^(Meta|Datacenter|Partition|PeerName)$/));
}

/** Registers a node only if there is none of that name. */
export async function createNode(consul: ConsulClient, name: string, address: string, meta?: ApiNode["Meta"]) {
  const Node = await inPartition(consul, { Node: name, Address: address, Meta: meta, ModifyIndex: 0 });
  const hasLanded = async () => (await findNode(consul, name))?.node.Address === address;
  const [rejection] = (await transact(consul, [{ Node: { Verb: "cas", Node } }], hasLanded)).rejections;
  if (!rejection) return;
  if (isStale(rejection)) throw new AlreadyExists("someone else has just registered the node");
  throw /denied/i.test(rejection.What)
    ? notPermitted(`write node "${name}"`, "node:write")
    : new Error(`Consul refused the node: ${rejection.What}`);
}

/** Removing a node would remove its services, so a node stays for as long as it has any. */
export async function removeNode(consul: ConsulClient, name: string, operation: Operation): Promise<void> {
  // This run may be deleting those services at the same moment.
  const pause = poller(operation, 3);
  while (true) {
    const live = await findNode(consul, name);
    const visible = [...(live?.services.keys() ?? [])].join(", ");
    const services =
      visible || (live && (await mayHideServices(consul, live)) ? "some that the token may not read" : "");
    if (!services) return deregister(consul, name);
    if (await pause(`the node still has services: ${services}`)) continue;
    return operation.log.warn(
      `Node "${name}" stays in the catalog, for services that this resource does not own: ${services}.`,
    );
  }
}

/** Consul 1.14.11 never marks the anonymous token's answers as filtered, but refuses it a service's config entry. */
async function mayHideServices(consul: ConsulClient, { isFiltered }: CatalogNode): Promise<boolean> {
  const { logsIn, givenToken } = consul.connection.authentication;
  if (isFiltered || consul.scope.token || logsIn || givenToken) return Boolean(isFiltered);
  return consul.get(path`/v1/config/service-defaults/${randomUUID()}`).then(
    () => false,
    (error) => isRefusal(error, 403) || Boolean(ignoring(404)(error)),
  );
}

/** Without a `part`, this removes the node with everything on it. */
export async function deregister(
  consul: ConsulClient,
  node: string,
  part?: { ServiceID: string } | { CheckID: string },
) {
  // Consul would treat an empty ID as no ID, and remove the whole node.
  if (part && Object.values(part).includes("")) throw new Error("the ID of a service or check is empty");
  // Consul gives this refusal for a part that is already gone, if the token may not write the node.
  await write(consul, "deregister", { Node: node, ...part }).catch(ignoring(/Unknown (service|check)/));
}

/** The names of the nodes that run no agent. */
export async function externalNodes(consul: ConsulClient): Promise<string[]> {
  const query = { filter: `CheckID == "${AGENT_CHECK}"` };
  const agents = new Set((await consul.list<ApiCheck>("/v1/health/state/any", { query })).map(({ Node }) => Node));
  return (await consul.list<ApiNode>("/v1/catalog/nodes")).map(({ Node }) => Node).filter((name) => !agents.has(name));
}

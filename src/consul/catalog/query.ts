/** The `queryOptions` of the functions that read the catalog. */
import { milliseconds } from "../../model/duration.ts";
import type { Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import type { ConsulClient } from "../client/client.ts";
import { scopeName } from "../client/scope.ts";

/** How long Consul holds a blocking query that names no time. */
const DEFAULT_WAIT = "5m";

export const askedDatacenter = f.string("The datacenter to ask. The default is the provider's, then the agent's.");
export const near = f.string("Sorts by distance from this node, or from `_agent`.");
export const nodeMeta = f.stringMap("Metadata that the nodes must have.");
export const filter = f.string("A Consul filter expression that the results must pass.");

const options = {
  datacenter: askedDatacenter,
  partition: scopeName("The admin partition to look in."),
  token: f.string("An ACL token to use instead of the provider's.").secret(),
  allowStale: f.boolean("Lets any server answer, though it may lag.").default(true),
  requireConsistent: f.boolean("Makes the leader confirm that it still leads. It wins over `allowStale`."),
  near,
  nodeMeta,
  waitIndex: f.integer("Waits until the result's Raft index has passed this one."),
  waitTime: f.duration("The longest wait for `waitIndex`."),
};
const namespaced = { ...options, namespace: scopeName("The namespace to look in.") };

export const nodeQueryOptions = f.objectList("How to ask. Later elements override earlier ones.", options);
export const serviceQueryOptions = f.objectList("How to ask. Later elements override earlier ones.", namespaced);

export const metaFilters = (meta: Record<string, string> = {}) =>
  Object.entries(meta).map(([key, value]) => `${key}:${value}`);

/** The client, the datacenter and the request options that `queryOptions` stand for. */
export async function queryFor(client: ConsulClient, given: Values<typeof namespaced>[] = []) {
  const merged: Partial<Values<typeof namespaced>> = Object.assign({}, ...given);
  const { allowStale, requireConsistent, waitIndex, waitTime } = merged;
  const consul = client.in(merged);
  const holdMilliseconds = waitIndex ? Math.ceil(milliseconds(waitTime) || milliseconds(DEFAULT_WAIT)) : undefined;
  const query = {
    stale: allowStale && !requireConsistent,
    consistent: requireConsistent,
    near: merged.near,
    "node-meta": metaFilters(merged.nodeMeta),
    index: waitIndex || undefined,
    wait: holdMilliseconds && `${holdMilliseconds}ms`,
  };
  return { consul, datacenter: await consul.datacenter(), query, holdMilliseconds };
}

export const nodeFields = {
  id: f.string("The node's ID."),
  name: f.string("The node's name.").api("Node"),
  address: f.string("The node's address."),
  meta: f.stringMap("The node's metadata."),
  taggedAddresses: f.stringMap("The node's other addresses, such as `lan` and `wan`."),
};

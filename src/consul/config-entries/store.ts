/** The calls to `/v1/config`. */

import { ignoring } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import { canonicalJson } from "../../model/json.ts";
import type { Bag } from "../../model/value.ts";
import type { Acceptance } from "../client/catch-up.ts";
import type { ConsulClient } from "../client/client.ts";
import { refuseUnreachable } from "../client/names.ts";
import { relativeTo } from "./body.ts";
import { namingGateways } from "./gateways.ts";
import { knownKinds } from "./kinds.ts";
import { clientFor, type Location } from "./location.ts";
import { explaining, waitingForOtherEntries as retryWhile, UNKNOWN_KIND } from "./refusals.ts";

export type Entry = Bag & { Kind: string; Name?: string; Namespace?: string; Partition?: string; ModifyIndex: number };

/**
 * Reads in the primary datacenter, since a secondary's copy may be missing or old. If the primary cannot be asked,
 * the copy will do, but it cannot prove an absence.
 */
export async function inPrimary<T>(
  client: ConsulClient,
  read: (consul: ConsulClient) => Promise<T | undefined>,
): Promise<T | undefined> {
  const primary = await client.inPrimary();
  if (primary === client) return read(client);
  return read(primary).catch(async (error) => (await read(client)) ?? Promise.reject(error));
}

const pathOf = ({ kind, name }: Location) => path`/v1/config/${kind}/${name}`;

/** The entry, or `undefined` when it is proven gone. Consul refuses a token that could not see it. */
export async function findEntry(client: ConsulClient, location: Location): Promise<Entry | undefined> {
  const scoped = clientFor(client, location);
  const read = async (consul: ConsulClient) => {
    const entry = await consul.find<Entry>(pathOf(location)).catch(ignoring(/^Config entry not found/));
    // A secondary datacenter's copy has a create index of its own.
    return entry && consul !== (await consul.inPrimary()) ? { ...entry, CreateIndex: undefined } : entry;
  };
  return inPrimary(scoped, read).catch(explaining(location.kind));
}

export interface WriteHooks extends Acceptance {
  /** Is asked after a lost reply. */
  hasLanded?(): Promise<unknown>;
}

/** With `cas`, this returns false if the entry's `ModifyIndex` has changed. */
export async function putEntry(
  client: ConsulClient,
  location: Location,
  body: Bag,
  { cas, hasLanded, onAccepted }: WriteHooks & { cas?: number },
): Promise<boolean> {
  const lookUp = hasLanded && (async () => ((await hasLanded()) ? true : undefined));
  const { kind, name } = location;
  refuseUnreachable(name);
  // A community server refuses any mention of a namespace or partition.
  const plain = relativeTo({}, body);
  const sent = canonicalJson(plain) === canonicalJson(body) || (await client.isEnterprise()) ? body : plain;
  const entry = { Kind: kind, ...(kind !== "mesh" && { Name: name }), ...sent };
  return clientFor(client, location)
    .request<boolean>("PUT", "/v1/config", { body: entry, query: { cas }, retryWhile, lookUp, onAccepted })
    .then((reply) => reply.body)
    .catch(explaining(kind))
    .catch(kind.endsWith("-defaults") ? namingGateways(client) : undefined);
}

/** With `cas`, this returns false if the entry's `ModifyIndex` has changed. */
export async function deleteEntry(client: ConsulClient, location: Location, cas?: number): Promise<boolean> {
  const consul = clientFor(client, location);
  return (
    (await consul.delete(pathOf(location), { query: { cas }, retryWhile }).catch(namingGateways(consul))) !== false
  );
}

export const listKind = (client: ConsulClient, kind: string): Promise<Entry[]> =>
  client.list<Entry>(path`/v1/config/${kind}`).catch(explaining(kind));

/** Like `listKind`, but returns an empty list if the server lacks the kind. */
export const listIfSupported = async (client: ConsulClient, kind: string): Promise<Entry[]> =>
  (await listKind(client, kind).catch(ignoring(UNKNOWN_KIND, /enterprise/i))) ?? [];

/** In Consul 1.14.11, only the leader can list all kinds at once. Any other agent is asked for each known kind. */
export async function listAllKinds(client: ConsulClient): Promise<Entry[]> {
  const all = await client.list<Entry>("/v1/config/").catch(ignoring(400, 404, 500));
  const entries = all ?? (await Promise.all(knownKinds.map((kind) => listIfSupported(client, kind)))).flat();
  // Consul derives these entries from API gateways and their routes.
  return entries.filter(({ Kind }) => Kind !== "bound-api-gateway");
}

export const locationOf = ({ Kind, Name, Namespace, Partition }: Entry): Location => ({
  kind: Kind,
  name: Name ?? Kind,
  namespace: Namespace,
  partition: Partition,
});

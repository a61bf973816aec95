/** What namespaces and admin partitions share. Consul deletes both in the background, contents first. */
import { backOff, sleep } from "../../http/concurrency.ts";
import { ignoring, importAdvice } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import type { Operation } from "../../model/context.ts";
import type { Listed } from "../../model/resource.ts";
import type { Bag } from "../../model/value.ts";
import { type ConsulClient, FILTERED } from "../client/client.ts";

type Kind = "namespace" | "partition";
export type ApiTenant = Bag & { Name: string; DeletedAt?: string };

/** Both are written in the primary datacenter. A 404 counts only if the list, which needs Enterprise, agrees. */
async function findAny(client: ConsulClient, kind: Kind, name: string): Promise<ApiTenant | undefined> {
  const consul = await client.inPrimary();
  const found = await consul.get<ApiTenant>(path`/v1/${kind}/${name}`).catch(ignoring(404));
  if (found) return found;
  const { body, headers } = await consul.request<ApiTenant[] | null>("GET", `/v1/${kind}s`);
  const listed = body?.find(({ Name }) => Name === name);
  if (!listed && FILTERED in headers) {
    throw new Error(`the token cannot see every ${kind}, so "${name}" may still exist. It needs operator:read.`);
  }
  return listed;
}

/** One that is being deleted counts as gone. */
export async function findTenant(consul: ConsulClient, kind: Kind, name: string): Promise<ApiTenant | undefined> {
  const tenant = await findAny(consul, kind, name);
  return tenant?.DeletedAt ? undefined : tenant;
}

/** Waits out a deletion that is under way, and gives what then has the name. */
async function settled(consul: ConsulClient, kind: Kind, name: string, { log, signal }: Operation) {
  for (let attempt = 0; ; attempt++) {
    const tenant = await findAny(consul, kind, name);
    if (!tenant?.DeletedAt) return tenant;
    log.status(`waiting for Consul to empty the ${kind} "${name}"`);
    await sleep(backOff(attempt), signal);
  }
}

/** An existing one is never taken over, because deleting it would later destroy everything inside. */
export async function createTenant(consul: ConsulClient, kind: Kind, name: string, body: Bag, operation: Operation) {
  if (await settled(consul, kind, name, operation)) {
    const importId = consul.scope.partition ? `${consul.scope.partition}/${name}` : name;
    throw new Error(`the ${kind} "${name}" already exists. ${importAdvice(importId)}`);
  }
  return consul.put(`/v1/${kind}`, body, { lookUp: () => findTenant(consul, kind, name) });
}

export async function deleteTenant(consul: ConsulClient, kind: Kind, name: string, operation: Operation) {
  if (await findTenant(consul, kind, name)) await consul.delete(path`/v1/${kind}/${name}`).catch(ignoring(404));
  if (await settled(consul, kind, name, operation)) throw new Error(`Consul still has the ${kind} "${name}".`);
}

/** A community server has none. */
export async function listTenants(consul: ConsulClient, kind: Kind): Promise<Listed[]> {
  // Partitions are newer than namespaces, so an Enterprise server may lack them too.
  const tenants = (await consul.isEnterprise())
    ? await consul.list<ApiTenant>(`/v1/${kind}s`).catch(ignoring(404))
    : [];
  return (tenants ?? []).flatMap(({ Name, DeletedAt }) =>
    Name === "default" || DeletedAt ? [] : { id: Name, name: Name },
  );
}

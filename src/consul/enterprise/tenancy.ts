import { ignoring } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import { poller } from "../../http/poll.ts";
import type { Operation } from "../../model/context.ts";
import type { Listed } from "../../model/importing.ts";
import { AlreadyExists } from "../../model/ownership.ts";
import type { Bag } from "../../model/value.ts";
import { type ConsulClient, FILTERED } from "../client/client.ts";

type Kind = "namespace" | "partition";
export type ApiTenant = Bag & { Name: string; DeletedAt?: string };

/** Tenants are written in the primary datacenter. A 404 counts only if the list, which needs Enterprise, agrees. */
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

/** A namespace or partition that is being deleted counts as gone. */
export async function findTenant(consul: ConsulClient, kind: Kind, name: string): Promise<ApiTenant | undefined> {
  const tenant = await findAny(consul, kind, name);
  return tenant?.DeletedAt ? undefined : tenant;
}

/** Waits for a running deletion to end, and returns the object that then has the name, if any. */
async function findAfterDeletion(consul: ConsulClient, kind: Kind, name: string, operation: Operation) {
  const pause = poller(operation, Number.POSITIVE_INFINITY);
  while (true) {
    const tenant = await findAny(consul, kind, name);
    if (!tenant?.DeletedAt) return tenant;
    await pause(`Consul is emptying the ${kind} "${name}"`);
  }
}

export async function createTenant(consul: ConsulClient, kind: Kind, name: string, body: Bag, operation: Operation) {
  if (await findAfterDeletion(consul, kind, name, operation))
    throw new AlreadyExists(`the ${kind} "${name}" already exists`);
  return consul.put(`/v1/${kind}`, body, { lookUp: () => findTenant(consul, kind, name) });
}

export async function deleteTenant(consul: ConsulClient, kind: Kind, name: string, operation: Operation) {
  if (name === "default") return;
  if (await findTenant(consul, kind, name)) await consul.delete(path`/v1/${kind}/${name}`).catch(ignoring(404));
  if (await findAfterDeletion(consul, kind, name, operation))
    throw new Error(`Consul still has the ${kind} "${name}".`);
}

/** A community server gives an empty list. */
export async function listTenants(consul: ConsulClient, kind: Kind): Promise<Listed[]> {
  // Partitions are newer than namespaces, so an Enterprise server may lack them too.
  const tenants = (await consul.isEnterprise())
    ? await consul.list<ApiTenant>(`/v1/${kind}s`).catch(ignoring(404))
    : [];
  return (tenants ?? []).flatMap(({ Name, DeletedAt }) =>
    Name === "default" || DeletedAt ? [] : { id: Name, name: Name },
  );
}

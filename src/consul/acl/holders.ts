/** Roles and tokens, as objects that hold links to policies and roles. */
import type { RequestOptions } from "../../http/client.ts";
import { path } from "../../http/path.ts";
import type { Bag } from "../../model/value.ts";
import type { ConsulClient } from "../client/client.ts";
import { type Holder, linkList } from "./links.ts";

export const policyLinks = linkList("policy", "Policies");
export const roleLinks = linkList("role", "Roles");

export function roleHolder(consul: ConsulClient, id: string): Holder {
  const at = path`/v1/acl/role/${id}`;
  return {
    label: `role ${id}`,
    id,
    consul,
    find: async () => (await consul.inPrimary()).find(at),
    write: ({ Hash: _, ...role }) => consul.put(at, role),
  };
}

export type ApiToken = Bag & {
  AccessorID: string;
  SecretID?: string;
  Description?: string;
  Local?: boolean;
  AuthMethod?: string;
};

/** Consul 1.14.11 ignores `?dc=` when it writes a token, so a local token is always in the agent's own datacenter. */
export const atAgent = (consul: ConsulClient): ConsulClient => consul.at({ ...consul.scope, datacenter: undefined });

/** The primary datacenter is not asked: it has no local tokens, and the provider's own token may be local. */
export const findLocalToken = (consul: ConsulClient, accessorId: string) =>
  atAgent(consul).find<ApiToken>(path`/v1/acl/token/${accessorId}`);

/** A local token exists in one datacenter only. A global one is read from the primary if its copy is unexpected. */
export function findToken(
  consul: ConsulClient,
  accessorId: string,
  isExpected: (copy: ApiToken) => boolean = () => false,
): Promise<ApiToken | undefined> {
  return atAgent(consul).findReplicated<ApiToken>(path`/v1/acl/token/${accessorId}`, {
    isExpected: (copy) => copy.Local || isExpected(copy),
  });
}

const waitingForReplication = { refusal: /No such ACL (policy|role)/, seconds: 10 };

/** A secondary datacenter checks a local token's links against its own copies, which may lag. */
export async function retriesOf(consul: ConsulClient, token: Bag): Promise<Pick<RequestOptions, "retryWhile">> {
  const home = atAgent(consul);
  const mayLag = token.Local && (await home.inPrimary()) !== home;
  return { retryWhile: mayLag ? waitingForReplication : undefined };
}

export function tokenHolder(consul: ConsulClient, accessorId: string): Holder {
  const at = path`/v1/acl/token/${accessorId}`;
  return {
    label: `token ${accessorId}`,
    id: accessorId,
    consul,
    find: () => findToken(consul, accessorId),
    write: async ({ Hash: _, SecretID: __, ...token }) =>
      consul.put<ApiToken>(at, token, await retriesOf(consul, token)),
  };
}

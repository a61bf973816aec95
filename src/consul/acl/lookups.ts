/** What the functions that look ACL objects up have in common. */
import { path } from "../../http/path.ts";
import * as f from "../../model/fields.ts";
import type { ConsulClient } from "../client/client.ts";
import type { Scope } from "../client/scope.ts";
import type { ApiToken } from "./holders.ts";

export const linkResults = (description: string) =>
  f.objectList(description, { id: f.string("Its ID."), name: f.string("Its name.") });

export function required<T>(object: T | undefined, what: string): T {
  if (object === undefined) throw new Error(`there is no ${what} in this datacenter and namespace`);
  return object;
}

export async function getToken(client: ConsulClient, { accessorId, ...scope }: Scope & { accessorId: string }) {
  const token = await client.in(scope).findReplicated<ApiToken>(path`/v1/acl/token/${accessorId}`);
  return required(token, `token with the accessor ID ${accessorId}`);
}

/** What all ACL objects share: their scope, how they are read from a replica, and how they are deleted. */

import { ignoring } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import { fromApi } from "../../model/api.ts";
import { diff } from "../../model/diff.ts";
import type { Fields } from "../../model/field.ts";
import type { Listed } from "../../model/importing.ts";
import type { Bag } from "../../model/value.ts";
import { type ConsulClient, mayBeMissingAcl } from "../client/client.ts";
import { type Scope, scopeName, tenantOf } from "../client/scope.ts";

export interface ApiObject {
  ID: string;
  Name: string;
  CreateIndex: number;
}

export const madeAs = ({ ID, CreateIndex }: ApiObject): { id?: string; madeAt?: number } => ({
  id: ID,
  madeAt: CreateIndex,
});

export const isBuiltIn = (id: string): boolean => id.startsWith("00000000-0000-0000-0000-");

/** Whether the server's values mean the same as the known ones. Only what the server gave is compared. */
export const agrees = (fields: Fields, live: Bag, known: Bag): boolean =>
  diff(fields, { ...known, ...live }, known, known).length === 0;

/** The form of an import ID that may name its scope. */
export const scopedId = (form: string): string => `[<partition>/<namespace>/]${form}`;

/** The import ID of an object in this scope. */
export const idIn = (scope: Scope, id: string): string =>
  scope.partition || scope.namespace ? `${tenantOf(scope)}/${id}` : id;

export function parseScopedId(importId: string): { id: string; namespace?: string; partition?: string } {
  const [, partition, namespace, id] = /^(?:([^/:]+)\/([^/:]+)\/)?([^/:]+(?::.+)?)$/.exec(importId) ?? [];
  if (!id) throw new Error(`"${importId}" is not an import ID`);
  return { id, namespace, partition };
}

export const scopeFilters = {
  namespace: scopeName("The namespace to look in."),
  partition: scopeName("The admin partition to look in."),
};

/** Lists objects where an import would look for them. `describe` gives nothing for one that cannot be managed. */
export async function listScoped<T>(
  client: ConsulClient,
  path: string,
  filters: Scope,
  describe: (object: T) => Listed | false,
): Promise<Listed[]> {
  const consul = client.in({ ...filters, namespace: filters.namespace || client.connection.namespace });
  const scope = filters.namespace || filters.partition ? `${tenantOf(consul.scope)}/` : "";
  const listed = (await consul.list<T>(path)).flatMap((object) => describe(object) || []);
  return listed.map(({ id, name }) => ({ id: scope + id, name }));
}

/** The import ID of an ACL object. */
export const importIdOf = (state: Scope & { id: string }): string => idIn(state, state.id);

/** What policies and roles share: Consul chooses their IDs, and lets no two have one name, in any case. */
export function byUniqueName<F extends Fields>(kind: "policy" | "role", fields: F) {
  type Named = Scope & { name: string };
  return {
    owns: (object: Named) => `${kind} ${tenantOf(object)}/${object.name.toLowerCase()}`,
    isGlobal: true as const,
    isUnique: true as const,
    // A missing object needs no proof here, because Consul refuses to create a duplicate.
    async find(object: Named, { client }: { client: ConsulClient }) {
      const primary = await client.in(object).inPrimary();
      const found = await primary
        .get<ApiObject>(path`/v1/acl/${kind}/name/${object.name}`)
        .catch((error) => (mayBeMissingAcl(error) ? undefined : Promise.reject(error)));
      return found && { ...fromApi(fields, found), id: found.ID, madeAt: found.CreateIndex };
    },
  };
}

export const NAME_TAKEN = /already exists/;

/** Consul 1.15 and newer say "cannot find" to a dead token too, so that answer is checked with a read. */
export async function deleteObject(consul: ConsulClient, path: string): Promise<void> {
  const isDeleted = await consul.delete<boolean>(path).catch(ignoring(/Cannot find .* to delete/));
  if (!isDeleted && (await consul.find(path))) throw new Error(`Consul did not delete ${path}. Check the token.`);
}

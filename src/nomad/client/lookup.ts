/** What the functions share. */
import type { Query } from "../../http/path.ts";
import { fromApi } from "../../model/api.ts";
import type { Log } from "../../model/context.ts";
import type { Fields, Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";
import { mapValues } from "../../model/value.ts";
import type { NomadClient } from "./client.ts";

export const filter = f.string("A Nomad filter expression that the results must match.");

export const optionalNamespace = f.string(
  "The namespace to look in. Falls back on `NOMAD_NAMESPACE`, then on `default`.",
);

export const namespaceOf = (client: NomadClient, given: string | undefined): string =>
  given || client.connection.namespace || "default";

/** The values of one object, which must exist. `what` names it for the error. */
export async function getOne<F extends Fields>(client: NomadClient, fields: F, url: string, what: string) {
  const found = await client.find<object>(url);
  if (!found) throw new Error(`there is no ${what}`);
  return fromApi(fields, found);
}

/** Returns an empty result for a missing object, since programs use some functions to test for existence. */
export function orEmpty<F extends Fields>(log: Log, fields: F, found: object | undefined, what: string) {
  if (!found) log.warn(`There is no ${what}, so the result is empty.`);
  return fromApi(fields, found);
}

/** The values of every object of a list. */
export async function getAll<F extends Fields>(
  client: NomadClient,
  fields: F,
  url: string,
  query?: Query,
): Promise<Values<F>[]> {
  return (await client.list<object>(url, { query })).map((object) => fromApi(fields, object));
}

/** Declares a result that gives each object as a map of strings. `names` has the API name for each key. */
export const stringMaps = (what: string, names: Record<string, string>) =>
  f.list(
    `${what}, each with the keys \`${Object.keys(names).join("`, `")}\`.`,
    f.stringMap("").convert<Record<string, unknown>>({
      fromApi: (object) => mapValues(names, (name) => String(object[name] ?? "")),
    }),
  );

/** One object, given as a list of one even when all of its values are zero. */
export const block = <F extends Fields>(description: string, fields: F) =>
  f.objectList(description, fields).convert<object>({ fromApi: (value) => [fromApi(fields, value)] });

/** A map of objects, given as a list in the order of their names. */
export function byName<F extends Fields>(description: string, name: string, given: F) {
  const fields = { name: f.string(name), ...given };
  return f.objectList(description, fields).convert<Record<string, object>>({
    fromApi: (map) =>
      Object.keys(map)
        .sort()
        .map((Name) => fromApi(fields, { ...map[Name], Name })),
  });
}

/** Where an object is when its program, or its state, leaves the datacenter, namespace or partition out. */
import type { Change } from "../../model/diff.ts";
import type { Resource } from "../../model/resource.ts";
import type { Bag } from "../../model/value.ts";
import type { ConsulClient } from "./client.ts";

const isNamespace = (field: string) => /namespace$/i.test(field);

/** Where a request goes that leaves this scope field out. */
async function implied(field: string, client: ConsulClient): Promise<string | undefined> {
  if (field === "datacenter") return client.datacenter();
  return isNamespace(field) ? client.scope.namespace : client.scope.partition;
}

/** What a new object takes for a scope field. Only a new one follows the provider's `namespace`. */
export const inherit = async (field: string, client: ConsulClient): Promise<string | undefined> =>
  isNamespace(field) ? client.connection.namespace : implied(field, client);

/**
 * The bridged provider records a blank for a scope that it did not learn, or took from the environment. Read as it
 * stands, such a state seems to mean another object than a successor that names the same place, and would delete it.
 */
export function resolvingBlanks(resource: Resource<ConsulClient>): Resource<ConsulClient> {
  const { inputs, identity, diff, write } = resource;
  const scopeFields = Object.keys(inputs).filter((field) => inputs[field]?.traits.inherited);
  if (scopeFields.length === 0) return resource;

  async function placed<T extends Bag>(values: T, client: ConsulClient): Promise<T> {
    const filled: Bag = {};
    for (const field of scopeFields) filled[field] = values[field] || (await implied(field, client)) || values[field];
    return { ...values, ...filled };
  }

  return {
    ...resource,
    async diff(wanted, old, context) {
      const changes: Change[] = [];
      for (const change of context.changes) {
        const field = String(change.path[0]);
        const wasBlank = scopeFields.includes(field) && !old[field];
        const staysPut = wasBlank && wanted[field] === (await implied(field, context.client));
        changes.push(staysPut ? { ...change, replaces: false } : change);
      }
      return diff?.(wanted, old, { ...context, changes }) ?? { changes };
    },
    write: write && (async (wanted, context) => write(await placed(wanted, context.client), context)),
    async delete(recorded, context) {
      const old = await placed(recorded, context.client);
      if (!identity || !context.ownership.hasSuccessor(identity(old))) return resource.delete(old, context);
      return context.log.info("The object stays on the server, because this update wrote it for another resource.");
    },
  };
}

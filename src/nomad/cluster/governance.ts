/** What Nomad Enterprise adds to a namespace: its quota, and the node pools and clusters that its jobs may use. */
import { path } from "../../http/path.ts";
import { asBag, type Bag, isZero } from "../../model/value.ts";
import type { NomadClient } from "../client/client.ts";

export interface ApiNamespace {
  Name: string;
  Quota: string;
}

const ACCESS = ["NodePoolConfiguration", "VaultConfiguration", "ConsulConfiguration"];
const RESTORE_MILLISECONDS = 5_000;

export const namespaceUrl = (name: string): string => path`/v1/namespace/${name}`;

/**
 * Adds to an update what the inputs leave to the server: a default that they do not name, and an empty list of what
 * is allowed. That list allows only the default, while leaving it out allows everything.
 */
export function keepingAccess(body: Bag, live: Bag = {}): Bag {
  const kept = ACCESS.filter((key) => live[key]).map((key) => {
    const [sent, { Default, Allowed }] = [asBag(body[key]), asBag(live[key])];
    const isClosed = Array.isArray(Allowed) && isZero(Allowed) && !sent.Denied;
    return [key, { Default, ...(isClosed && { Allowed }), ...sent }];
  });
  return { ...body, ...Object.fromEntries(kept) };
}

/** Nomad deletes neither a quota nor a namespace while one names the other. A failed delete puts the limit back. */
export async function withoutQuota(client: NomadClient, namespaces: ApiNamespace[], remove: () => Promise<unknown>) {
  const freed: ApiNamespace[] = [];
  try {
    for (const namespace of namespaces) {
      freed.push(namespace);
      await client.put(namespaceUrl(namespace.Name), { ...namespace, Quota: "" });
    }
    await remove();
  } catch (error) {
    // The operation's own signal may have ended.
    const signal = AbortSignal.timeout(RESTORE_MILLISECONDS);
    await Promise.all(freed.map((namespace) => client.put(namespaceUrl(namespace.Name), namespace, { signal })));
    throw error;
  }
}

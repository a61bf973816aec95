/** Which resources of one run answer for which keys. */

import { perRun } from "../../http/per-run.ts";
import type { Context, ResourceContext } from "../../model/context.ts";
import { nameIn, typeIn } from "../../model/urn.ts";
import type { ConsulClient } from "../client/client.ts";
import { type Scope, tenantOf } from "../client/scope.ts";

export type KvContext = ResourceContext<ConsulClient, unknown>;

/** What a resource declares: a whole prefix, or single keys. */
type Holding = { scope: Scope } & ({ prefix: string } | { keys: Set<string> });

interface Run {
  holdings: Map<string, Holding>;
  /** The prefix that a resource is about to move away from. */
  formerPrefixes: Map<string, string>;
}

export const runOf = perRun((): Run => ({ holdings: new Map(), formerPrefixes: new Map() }));

/** Names keys for `context.ownership`. */
export function identitiesIn(scope: Scope): (key: string) => string {
  const place = `key ${scope.datacenter}/${tenantOf(scope)}/`;
  return (key) => place + key;
}

/** A datacenter that is left out is not known yet, and is most likely the other one's. */
export const isSamePlace = (a: Scope, b: Scope): boolean =>
  tenantOf(a) === tenantOf(b) && (!a.datacenter || !b.datacenter || a.datacenter === b.datacenter);

export function claim({ ownership }: KvContext, scope: Scope, keys: Iterable<string>): void {
  const identity = identitiesIn(scope);
  for (const key of keys) ownership.claim(identity(key));
}

/** Records what a resource declares, and warns where a KeyPrefix would treat another resource's keys as strays. */
export function declare({ client, log, urn }: Context<ConsulClient> & { urn: string }, declared: Holding): void {
  const { holdings } = runOf(client);
  const holding = { ...declared, scope: client.in(declared.scope).scope };
  holdings.set(urn, holding);
  const warnIfCovered = (outerUrn: string, outer: Holding, innerUrn: string, inner: Holding) => {
    if (!("prefix" in outer) || !isSamePlace(outer.scope, inner.scope)) return false;
    const shared = ("prefix" in inner ? [inner.prefix] : [...inner.keys]).find((key) => key.startsWith(outer.prefix));
    if (shared === undefined) return false;
    log.warn(
      `${describe(outerUrn)} owns every key under "${outer.prefix}", but ${describe(innerUrn)} manages "${shared}". ` +
        "After a refresh, the first may delete the keys of the second. Give each a place of its own.",
    );
    return true;
  };
  for (const [otherUrn, other] of holdings) {
    if (otherUrn === urn || warnIfCovered(otherUrn, other, urn, holding)) continue;
    warnIfCovered(urn, holding, otherUrn, other);
  }
}

export const forget = ({ client, urn }: KvContext) => runOf(client).holdings.delete(urn);

const describe = (urn: string) => `${typeIn(urn).split(":").at(-1)} "${nameIn(urn)}"`;

/** Tells which keys under a prefix belong to a narrower resource of the program. */
export function heldInside({ client, urn }: KvContext, scope: Scope, prefix: string): (key: string) => boolean {
  const others = [...runOf(client).holdings].flatMap(([otherUrn, other]) =>
    otherUrn !== urn && isSamePlace(scope, other.scope) ? [other] : [],
  );
  const keys = new Set(others.flatMap((other) => ("keys" in other ? [...other.keys] : [])));
  const prefixes = others.flatMap((other) =>
    "prefix" in other && other.prefix !== prefix && other.prefix.startsWith(prefix) ? [other.prefix] : [],
  );
  return (key) => keys.has(key) || prefixes.some((inner) => key.startsWith(inner));
}

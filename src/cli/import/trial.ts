import { check } from "../../model/check.ts";
import type { Context } from "../../model/context.ts";
import { normalize } from "../../model/normalize.ts";
import type { Package } from "../../model/package.ts";
import type { Resource } from "../../model/resource.ts";
import { minimal } from "../../model/settle.ts";
import { type Bag, mapValues } from "../../model/value.ts";

const ownership = { claim() {}, tookOver() {}, hasSuccessor: () => false, hasTakenOver: false };

/**
 * Reads an object as `pulumi import` will, since one object that cannot be read would fail that whole import.
 * It gives nothing for one that has gone since it was listed.
 */
export async function tryImport(
  pkg: Package,
  resource: Resource<unknown>,
  importId: string,
  context: Context<unknown>,
) {
  const located = mapValues(resource.parseId?.(importId) ?? {}, (value) => value);
  const known: Bag & { id: string } = {
    ...normalize({ ...resource.inputs, ...resource.outputs }, located),
    ...located,
    id: String(located.id ?? importId),
  };
  for (const [key, { traits }] of Object.entries(resource.inputs)) {
    if (traits.inherited) known[key] ||= (await pkg.inherit?.(key, context.client)) ?? "";
  }
  const live = await resource.read(known, { ...context, urn: "", declared: undefined, ignored: [], ownership });
  if (!live) return undefined;
  const state = { ...known, ...live };
  const inputs = minimal(resource.inputs, state);
  return { state, problems: check(resource.inputs, resource.trim?.(inputs) ?? inputs).problems };
}

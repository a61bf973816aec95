import { check } from "../../model/check.ts";
import type { Context } from "../../model/context.ts";
import { importReference, type Package } from "../../model/package.ts";
import type { Resource } from "../../model/resource.ts";
import { minimal } from "../../model/settle.ts";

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
  const known = await importReference(pkg, resource, importId, resource.parseId?.(importId) ?? {}, context.client);
  const live = await resource.read(known, { ...context, urn: "", declared: undefined, ignored: [], ownership });
  if (!live) return undefined;
  const state = { ...known, ...live };
  const inputs = minimal(resource.inputs, state);
  return { state, problems: check(resource.inputs, resource.trim?.(inputs) ?? inputs).problems };
}

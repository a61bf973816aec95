/** What a resource says of itself to the rest of the run, before the engine has decided what to do with it. */
import { type Field, fieldAt, itemOf } from "../../model/field.ts";
import { normalize } from "../../model/normalize.ts";
import { UNKNOWN_PART } from "../../model/ownership.ts";
import { inheriting, type Package } from "../../model/package.ts";
import type { Resource } from "../../model/resource.ts";
import { namesOf } from "../../model/resource.ts";
import { type Bag, containsUnknown, isBag, mapValues, UNKNOWN } from "../../model/value.ts";
import type { Claim } from "../ownership/claims.ts";

/** The region is not known without the state or a server, so the claim matches any. */
export async function claimOf(
  pkg: Package,
  resource: Resource<unknown>,
  inputs: Bag,
  client: unknown,
): Promise<Pick<Claim, "wants" | "provides">> {
  const { parts, provides } = resource.identity;
  const offline = mapValues(resource.inputs, (field) => (field.traits.computed ? undefined : field));
  const namesFor = async (given: Bag) => {
    const state = await inheriting(pkg, { ...resource, inputs: offline }, normalize(resource.inputs, given), client);
    return { wants: namesOf(resource, state).concat(parts?.(state) ?? []), provides: provides?.(state) };
  };
  if (!containsUnknown(inputs)) return namesFor(inputs);

  // The resource cannot own anything yet, but a job's checks need to know what it may create.
  const anything = `${resource.name} ${UNKNOWN_PART}`;
  let isWhole = true;
  const fill = (value: unknown, field: Field | undefined): unknown => {
    const shape = field?.traits.shape;
    if (value === UNKNOWN && shape?.kind === "string") return UNKNOWN_PART;
    if (value === UNKNOWN) isWhole &&= shape?.kind === "boolean";
    if (Array.isArray(value)) return value.flatMap((each) => fill(each, itemOf(field)) ?? []);
    if (isBag(value)) return mapValues(value, (each, key) => fill(each, fieldAt(field, key)));
    return value === UNKNOWN ? undefined : value;
  };
  const filled = mapValues(inputs, (value, key) => fill(value, resource.inputs[key]));
  const names = await namesFor(filled).catch(() => ({ wants: [anything], provides: [] }));
  return { wants: [], provides: [...names.wants, ...(names.provides ?? []), ...(isWhole ? [] : [anything])] };
}

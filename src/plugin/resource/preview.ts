import { isSame } from "../../model/diff.ts";
import { type Bag, containsUnknown, mapValues, UNKNOWN } from "../../model/value.ts";
import { findExisting, stateToTakeOver } from "../ownership/existing.ts";
import type { ResourceCall } from "./call.ts";

/** The inputs come back unchanged. What the server decides is unknown, unless it is stable or predicted. */
export async function preview(call: ResourceCall, inputs: Bag, old: ResourceCall["old"] | undefined): Promise<Bag> {
  const { resource, context, fields } = call;
  if (!old && context.isReachable) await warnOfExisting(call, inputs);
  const isKnown = !containsUnknown(inputs);
  if (!isKnown) resource.previewUnknown?.(knownOf(inputs), context);
  const foreseen: Bag = (isKnown ? await resource.preview?.(inputs, old, context) : undefined) ?? {};
  return mapValues(fields, (field, key) => {
    const { stable, computed, inherited, internal, writeOnly } = field.traits;
    if (writeOnly) return undefined;
    if (key in resource.inputs) {
      if (computed || inherited) return foreseen[key] ?? inputs[key] ?? UNKNOWN;
      // The SDKs take a missing output for an unknown one, so what was unset and stays so is given as it was.
      return foreseen[key] ?? inputs[key] ?? (isSame(field, old?.[key], undefined) ? old?.[key] : undefined);
    }
    if (internal) return foreseen[key] ?? old?.[key];
    return foreseen[key] ?? (stable ? old?.[key] : undefined) ?? UNKNOWN;
  });
}

const knownOf = (inputs: Bag) => mapValues(inputs, (value) => (containsUnknown(value) ? undefined : value));

/** The inputs only have to identify the object. The look-up never fails a preview: the namespace may not exist yet. */
async function warnOfExisting(call: ResourceCall, inputs: Bag): Promise<void> {
  const isNaming = (key: string) => key === "name" || call.resource.inputs[key]?.traits.replaces;
  if (Object.keys(inputs).some((key) => isNaming(key) && containsUnknown(inputs[key]))) return;
  const known = knownOf(inputs);
  const placed = await call.inheriting(known).catch(() => known);
  const found = await findExisting(call, placed).catch(() => undefined);
  if (found) await stateToTakeOver(call, placed, found);
}

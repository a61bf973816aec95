/** Reads an object that no state holds yet, for an import or for `get`. */
import { messageOf } from "../../model/errors.ts";
import { isKept } from "../../model/field.ts";
import { normalize } from "../../model/normalize.ts";
import { importReference } from "../../model/package.ts";
import { minimal } from "../../model/spelling.ts";
import { type Bag, isZero, mapValues, withoutUnset } from "../../model/value.ts";
import { locate } from "../ownership/locate.ts";
import type { ResourceCall } from "../resource/call.ts";
import { conceal, reveal } from "../secrets.ts";
import type { ImportId } from "./id.ts";

export async function importObject(call: ResourceCall, importId: ImportId, markedArguments: Bag) {
  const { resource, context } = call;
  const { inputs: hinted = {}, secret } = importId;
  const hints = mapValues(normalize(call.fields, hinted), (value, key) => (key in hinted ? value : undefined));
  const found = await find(call, importId.id, hints, reveal(markedArguments));
  if (!found) return undefined;
  const { known, live } = found;
  call.ownership.identify();
  call.recordIdentity(live, false);
  const id = String(live.id ?? known.id);
  const state = call.merge(known, live);
  const inputs = mapValues(minimal(resource.inputs, state), (value, key) => (hinted[key] === null ? undefined : value));
  // A refresh takes what cannot be read from the inputs, where a required one is empty and not absent.
  const unread = mapValues(resource.inputs, (field, key) => (isKept(field) ? inputs[key] : undefined));

  const { withSecretMarks } = await import("./secret-marks.ts");
  const like = [markedArguments, withSecretMarks(resource.inputs, state, secret)];
  return {
    id,
    outputs: call.outputs(id, { ...unread, ...state }, ...like),
    inputs: conceal(resource.inputs, resource.trim?.(inputs) ?? inputs, { like, taint: context.taint }),
  };
}

/** An ID that has another form, or names nothing, may be a resource ID that lacks a part, as Terraform's do. */
async function find(call: ResourceCall, importId: string, hints: Bag, args: Bag) {
  const { pkg, resource, context } = call;
  const read = async (id: string, parts: Bag) => {
    const known = await importReference(pkg, resource, id, { ...hints, ...args, ...parts }, context.client);
    await locate(call, known, "required");
    const live = await resource.read(known, { ...context, isImport: true });
    return live && { known, live };
  };
  const partsOf = (id: string) => withoutUnset(resource.parseId?.(id) ?? {});

  let parts: Bag | undefined;
  let problem: unknown;
  try {
    parts = partsOf(importId.trim());
  } catch (error) {
    problem = error;
  }
  const found = parts && (await read(importId, parts));
  if (found || (parts && !isZero(hints))) return found;

  const resolve = pkg.bareIds?.[resource.name];
  const [only, ...others] = (await resolve?.(importId.trim(), args, context)) ?? [];
  if (others.length > 0)
    throw new Error(`several objects have this ID. Import one of ${[only, ...others].sort().join(", ")}`);
  if (only) return read(only, partsOf(only));
  if (parts) return undefined;
  // The arguments of `get` may say all that the ID lacks.
  if (!isZero(args)) return read(importId, {});
  const reason = resolve ? "nothing has this ID" : messageOf(problem);
  throw new Error(`${reason}. The import ID has the form ${resource.importId}`);
}

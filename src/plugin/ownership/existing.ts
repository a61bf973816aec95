/** The object that has a resource's name on the server, whoever made it. */

import { diff } from "../../model/diff.ts";
import { isUuid } from "../../model/ownership.ts";
import { formatPath } from "../../model/path.ts";
import type { ExistingObject } from "../../model/resource.ts";
import { namesOf } from "../../model/resource.ts";
import { type Bag, mapValues } from "../../model/value.ts";
import type { ResourceCall } from "../resource/call.ts";
import { NOT_REPLACED } from "./messages.ts";

/** A read's log is about the object that the state holds, and this may be another object. */
const SILENT = { info() {}, warn() {} };

const quietly = (context: ResourceCall["context"]) => ({ ...context, log: { ...context.log, ...SILENT } });

export const readQuietly = ({ resource, old, context }: ResourceCall) => resource.read(old, quietly(context));

export async function findExisting(
  { resource, context }: ResourceCall,
  values: Bag,
): Promise<ExistingObject<Bag> | undefined> {
  const { find, id: idOf, builtIn } = resource.identity;
  const quiet = { ...quietly(context), declared: undefined, isImport: true };
  if (find) return find(values, quiet);
  if (!idOf || builtIn === true) return undefined;
  const id = idOf(values);
  const live = await resource.read({ ...values, id }, quiet);
  return live && { ...live, id, createIndex: live.createIndex?.toString() };
}

/** The existing object, if it means what the inputs ask for, however the server spells that. */
export async function findEqual(call: ResourceCall, inputs: Bag): Promise<ExistingObject<Bag> | undefined> {
  const { resource, context } = call;
  const found = await findExisting(call, inputs);
  if (!found) return undefined;
  const state = { ...call.merge(inputs, found), id: found.id };
  const changes = diff(resource.inputs, state, inputs);
  if (changes.length === 0) return found;
  // A seeded item is free to take, and its resource accepts any value, so that would not tell who wrote it.
  if (found.isFree) return undefined;
  const corrected = await resource.diff?.(inputs, state, { ...quietly(context), changes });
  return corrected?.changes.length === 0 ? found : undefined;
}

/** Refuses an object that is in a create's way. One that may be taken over is given as the state to update from. */
export async function stateToTakeOver(call: ResourceCall, inputs: Bag, found: ExistingObject<Bag>) {
  const { resource, ownership, context } = call;
  const { builtIn, partOf, holdsData } = resource.identity;
  // As after an import, nothing is known of what cannot be read back.
  const located = mapValues(inputs, (value, key) => (resource.inputs[key]?.traits.unreadable ? undefined : value));
  const state = { ...call.merge(located, found), id: found.id };
  const changes = diff(resource.inputs, state, inputs, {});
  const isFree = found.isFree || (typeof builtIn === "function" ? builtIn(inputs) : builtIn);
  const names = found.names ?? namesOf(resource, call.placed(state));
  const createIndex = found.createIndex ?? (isUuid(found.id) ? found.id : undefined);
  const importId = resource.importIdOf?.(state) ?? state.id;
  // An object with an ID that the server chose has had no name until now.
  ownership.want(names);
  const isPredecessor = names.some((name) => ownership.isReplacing(name));
  // A part has the create index of the object that holds it, which another resource does not record.
  const existing = { names, createIndex: partOf && !isPredecessor ? undefined : createIndex, isFree };
  await ownership.assertMayOverwrite([existing], () => ({
    what: `"${importId}"`,
    importId,
    changes: [...new Set(changes.map(({ path }) => formatPath(path.slice(0, 1))))],
  }));
  if (holdsData && names.some((name) => ownership.isReplacing(name, createIndex)) && !context.isPreview)
    throw new Error(NOT_REPLACED);
  return { state, fixed: changes.filter(({ replaces }) => replaces).map(({ path }) => formatPath(path)) };
}

/** Fails if the object with the state's name is not the one that the state records. Returns what it has read. */
export async function assertSameObject(call: ResourceCall): Promise<Bag | undefined> {
  const { ownership, old } = call;
  const found = ownership.createIndexes && (await findExisting(call, old));
  if (found?.createIndex && !ownership.isRecorded(found.createIndex)) ownership.reportRecreated(`"${old.id}"`);
  return found;
}

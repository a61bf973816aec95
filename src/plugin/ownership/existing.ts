/** The object that has a resource's name on the server, whoever made it. */

import { diff } from "../../model/diff.ts";
import { isUuid, namesOf } from "../../model/ownership.ts";
import { formatPath } from "../../model/path.ts";
import type { Found } from "../../model/resource.ts";
import { type Bag, mapValues } from "../../model/value.ts";
import type { ResourceCall } from "../resource/call.ts";

/** What a read would log is about the object that the state holds, which this one may not be. */
const SILENT = { info() {}, warn() {} };

const quietly = (context: ResourceCall["context"]) => ({ ...context, log: { ...context.log, ...SILENT } });

export async function findExisting({ resource, context }: ResourceCall, values: Bag): Promise<Found<Bag> | undefined> {
  const quiet = { ...quietly(context), declared: undefined, isImport: true };
  if (resource.identity.find) return resource.identity.find(values, quiet);
  if (!resource.identity.id || resource.identity.builtIn === true) return undefined;
  const id = resource.identity.id(values);
  const live = await resource.read({ ...values, id }, quiet);
  return live && { ...live, id, createIndex: live.createIndex?.toString() };
}

/** Refuses an object that is in a create's way. One that may be taken over is given as the state to update from. */
export async function takeExisting(call: ResourceCall, inputs: Bag, found: Found<Bag>) {
  const { resource } = call;
  // As after an import, nothing is known of what cannot be read back.
  const located = mapValues(inputs, (value, key) => (resource.inputs[key]?.traits.unreadable ? undefined : value));
  const state = { ...call.merge(located, found), id: found.id };
  const changes = diff(resource.inputs, state, inputs, {});
  const isFree =
    found.isFree ||
    (typeof resource.identity.builtIn === "function" ? resource.identity.builtIn(inputs) : resource.identity.builtIn);
  const names = found.names ?? namesOf(resource, call.placed(state));
  const createIndex = resource.identity.partOf
    ? undefined
    : (found.createIndex ?? (isUuid(found.id) ? found.id : undefined));
  const importId = resource.importIdOf?.(state) ?? state.id;
  await call.owner.take([{ names, createIndex, isFree }], () => ({
    what: `"${importId}"`,
    importId,
    changes: [...new Set(changes.map(({ path }) => formatPath(path.slice(0, 1))))],
  }));
  return { state, fixed: changes.filter(({ replaces }) => replaces).map(({ path }) => formatPath(path)) };
}

/** Fails if the object under the state's name is another than the state records, or if the cluster is. */
export async function refuseOther(call: ResourceCall): Promise<void> {
  const { resource, context, owner, old } = call;
  if (owner.hasOtherServers) {
    // A token may be allowed to write what it cannot read.
    const isMissing = await resource.read(old, quietly(context)).then(
      (live) => !live,
      () => false,
    );
    if (isMissing) owner.reportOtherCluster(`"${old.id}"`);
  }
  const found = owner.createIndexes && (await findExisting(call, old));
  if (found?.createIndex && !owner.isRecorded(found.createIndex)) owner.reportRemade(`"${old.id}"`);
}

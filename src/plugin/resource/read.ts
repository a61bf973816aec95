import { diff } from "../../model/diff.ts";
import { messageOf } from "../../model/errors.ts";
import { isKept, zeroOf } from "../../model/field.ts";
import { normalize } from "../../model/normalize.ts";
import { importReference } from "../../model/package.ts";
import { minimal } from "../../model/settle.ts";
import { asBag, type Bag, isZero, mapValues } from "../../model/value.ts";
import { conceal, reveal, Secret } from "../secrets.ts";
import type { Session } from "../session.ts";
import { type SharedReads, sharedReadsOf } from "../shared-reads.ts";
import { ResourceCall, type ResourceRequest } from "./call.ts";
import { hasGeneratedName } from "./naming.ts";

export interface Found {
  id: string;
  outputs: Bag;
  inputs: Bag;
}

/** Refreshes, imports or gets a resource. Nothing found means that the object is proven gone. */
export function readResource(session: Session, request: ResourceRequest): Promise<Found | undefined> {
  const { id = "", oldInputs = {}, oldOutputs = {} } = request;
  // An import sends no state, and `get` sends the caller's arguments as both inputs and outputs.
  const keysOf = (bag: Bag) => Object.keys(bag).sort().join();
  if (!isZero(oldOutputs) && ("id" in oldOutputs || keysOf(oldOutputs) !== keysOf(oldInputs))) {
    return ResourceCall.run(session, "refresh", request, (call) =>
      refresh(call, oldInputs, oldOutputs, sharedReadsOf(session.connection.claims)),
    );
  }
  return ResourceCall.run(session, "import", { ...request, oldInputs: {} }, (call) =>
    importObject(call, id, oldOutputs),
  );
}

async function refresh(
  call: ResourceCall,
  oldInputs: Bag,
  oldOutputs: Bag,
  reads: SharedReads,
): Promise<Found | undefined> {
  const { resource, context, owner, old } = call;
  owner.isRefresh = true;
  await call.locate(old, false);
  const live = await resource.read(old, { ...context, readOnce: reads.for(context.urn) });
  if (!live && owner.hasOtherServers) owner.reportOtherCluster(`"${old.id}"`);
  if (!live) return undefined;
  const isOne = live.createIndex && !Array.isArray(live.createIndex);
  if (isOne && !owner.isRecorded(String(live.createIndex))) owner.reportRemade(`"${old.id}"`);
  call.learn(live, context.isUnfinished);
  const state = call.merge(old, live);

  // Drift goes into the inputs too, so that they say what is there. Equal values keep the program's spelling.
  const inputs = { ...reveal(oldInputs) };
  const declared = context.declared ?? normalize(resource.inputs, {});
  for (const key of new Set(diff(resource.inputs, state, declared, declared).map(({ path }) => String(path[0])))) {
    const field = resource.inputs[key];
    if (!field || (key === "name" && hasGeneratedName(inputs))) continue;
    const stillGiven = field.traits.whenGiven || field.traits.computed ? zeroOf(field) : undefined;
    inputs[key] = minimal({ [key]: field }, state)[key] ?? stillGiven;
  }
  const undeclared = mapValues(resource.inputs, ({ traits }, key) => {
    const hide = (value: unknown, entry: string) =>
      Object.hasOwn(asBag(old[key]), entry) ? undefined : new Secret(value);
    return traits.secretIfUndeclared && mapValues(asBag(state[key]), hide);
  });
  return {
    id: old.id,
    outputs: call.outputs(old.id, state, oldInputs, oldOutputs, undeclared),
    inputs: conceal(resource.inputs, inputs, { like: [oldInputs, undeclared], taint: context.taint }),
  };
}

async function importObject(call: ResourceCall, importId: string, markedArguments: Bag): Promise<Found | undefined> {
  const { pkg, resource, context } = call;
  const given = reveal(markedArguments);
  const located: Bag = { ...given, ...parseId(call, importId.trim(), !isZero(given)) };
  const known = await importReference(pkg, resource, importId, located, context.client);
  await call.locate(known, false);
  const live = await resource.read(known, { ...context, isImport: true });
  if (!live) return undefined;
  call.learn(live, false);
  const id = String(live.id ?? known.id);
  const state = call.merge(known, live);
  const inputs = minimal(resource.inputs, state);
  // A refresh takes what cannot be read from the inputs, where a required one is empty and not absent.
  const unread = mapValues(resource.inputs, (field, key) => (isKept(field) ? inputs[key] : undefined));
  return {
    id,
    outputs: call.outputs(id, { ...unread, ...state }, markedArguments),
    inputs: conceal(resource.inputs, resource.trim?.(inputs) ?? inputs, {
      like: [markedArguments],
      taint: context.taint,
    }),
  };
}

function parseId({ resource }: ResourceCall, importId: string, hasArguments: boolean): Bag {
  try {
    return mapValues(resource.parseId?.(importId) ?? {}, (value) => value);
  } catch (error) {
    // With arguments that say where the object is, `get` may also be given a plain resource ID.
    if (hasArguments) return {};
    throw new Error(`${messageOf(error)}. The import ID has the form ${resource.importId}`);
  }
}

import { diff } from "../../model/diff.ts";
import { zeroOf } from "../../model/field.ts";
import { normalize } from "../../model/normalize.ts";
import { minimal } from "../../model/spelling.ts";
import { asBag, type Bag, isZero, mapValues } from "../../model/value.ts";
import { parseImportId } from "../import/id.ts";
import { importObject } from "../import/read.ts";
import { locate } from "../ownership/locate.ts";
import { conceal, reveal, Secret } from "../secrets.ts";
import type { Session } from "../session.ts";
import { ResourceCall } from "./call.ts";
import { hasGeneratedName } from "./naming.ts";
import type { ResourceRequest } from "./request.ts";

export interface ReadResult {
  id: string;
  outputs: Bag;
  inputs: Bag;
}

/** Refreshes, imports or gets a resource. Nothing found means that the object is proven gone. */
export async function readResource(session: Session, request: ResourceRequest): Promise<ReadResult | undefined> {
  const { id = "", oldInputs = {}, oldOutputs = {} } = request;
  // An import sends no state, `get` sends the caller's arguments as both inputs and outputs, and `exists` as inputs.
  const keysOf = (bag: Bag) => Object.keys(bag).sort().join();
  if (!isZero(oldOutputs) && ("id" in oldOutputs || keysOf(oldOutputs) !== keysOf(oldInputs))) {
    return ResourceCall.run(session, "refresh", request, (call) => refresh(call, oldInputs));
  }
  const args = isZero(oldOutputs) ? oldInputs : oldOutputs;
  const importId = parseImportId(id);
  return ResourceCall.run(session, "import", { ...request, id: importId.id, oldInputs: {}, oldOutputs: args }, (call) =>
    importObject(call, importId, args),
  );
}

async function refresh(call: ResourceCall, oldInputs: Bag): Promise<ReadResult | undefined> {
  const { resource, context, ownership, run, old, oldOutputs } = call;
  ownership.isRefresh = true;
  if ((await locate(call, old, "required")) === "moved") {
    context.log.info("It was made on the stack's former cluster, so it counts as gone.");
    return undefined;
  }
  ownership.identify();
  ownership.claimAsRefreshed(resource.identity.parts || resource.identity.partOf ? call.owned(old) : []);
  const live = await resource.read(old, { ...context, readOnce: run.reads.for(context.urn) });
  if (!live) return undefined;
  const isOne = live.createIndex && !Array.isArray(live.createIndex);
  if (isOne && !ownership.isRecorded(String(live.createIndex))) ownership.reportRecreated(`"${old.id}"`);
  call.recordIdentity(live, context.isUnfinished);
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

import type { WriteContext } from "../../model/context.ts";
import { Unreachable } from "../../model/errors.ts";
import { AlreadyExists } from "../../model/ownership.ts";
import type { ExistingObject } from "../../model/resource.ts";
import type { Bag } from "../../model/value.ts";
import { findExisting, stateToTakeOver } from "../ownership/existing.ts";
import type { ResourceCall } from "./call.ts";

export type AnyWriteContext = WriteContext<unknown, Bag, Bag> & { old: ResourceCall["old"] | undefined };

/** Creates the object, or takes over the one that is there as an import and an update would. */
export async function create(
  call: ResourceCall,
  inputs: Bag,
  context: AnyWriteContext,
  wasRefused = false,
): Promise<Bag> {
  const { resource, run, ownership } = call;
  const { id: idOf, isUnique } = resource.identity;
  const kind = `${resource.name} ${ownership.where.region}`;
  const lastMade = isUnique && !wasRefused && run.lastMade.get(kind);
  // A token may be allowed to write what it cannot read.
  const unread = wasRefused && idOf ? { id: idOf(inputs) } : undefined;
  const found = lastMade ? undefined : ((await findExisting(call, inputs)) ?? unread);
  if (found) return takeOver(call, inputs, found, context);

  // Nothing was read before the write, so only its age tells this create's object from an equal one that existed.
  const lookUpNew = () => context.lookUp().then((made) => (Number(made?.madeAt) > Number(lastMade) ? made : undefined));
  const creating = lastMade ? { ...context, lookUp: lookUpNew } : context;
  try {
    const made: Bag = { ...(await (resource.write ?? resource.create)?.(inputs, creating)) };
    if (made.madeAt) run.lastMade.set(kind, Number(made.madeAt));
    return made;
  } catch (error) {
    if (error instanceof AlreadyExists && !wasRefused) return create(call, inputs, context, true);
    if (!(error instanceof AlreadyExists || error instanceof Unreachable)) await checkpointIfMade(creating);
    throw error;
  }
}

async function takeOver(
  call: ResourceCall,
  inputs: Bag,
  found: ExistingObject<Bag>,
  context: AnyWriteContext,
): Promise<Bag> {
  const { resource } = call;
  const { state, fixed } = await stateToTakeOver(call, inputs, found);
  if (fixed.length > 0 && resource.update) {
    throw new Error(`the object that is there has another ${fixed.join(" and ")}, which cannot be changed`);
  }
  const { id } = state;
  const taking = { ...context, old: state, checkpoint: (live: Bag) => context.checkpoint({ id, ...live }) };
  const written = resource.update?.(inputs, state, taking) ?? (resource.write ?? resource.create)?.(inputs, taking);
  return { id, ...(await written) };
}

/** A create can fail after its write. If the state did not hold the object then, the next run would refuse it. */
async function checkpointIfMade({ lookUp, checkpoint }: AnyWriteContext): Promise<void> {
  const made = await lookUp()
    .catch(lookUp)
    .catch(() => undefined);
  if (made) checkpoint(made);
}

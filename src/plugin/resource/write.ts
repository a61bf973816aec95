import { randomUUID } from "node:crypto";
import { check } from "../../model/check.ts";
import type { WriteContext } from "../../model/context.ts";
import { diff, isSame } from "../../model/diff.ts";
import { Unreachable } from "../../model/errors.ts";
import { type Field, type Fields, isKept } from "../../model/field.ts";
import { AlreadyExists } from "../../model/ownership.ts";
import { zeroFilled } from "../../model/settle.ts";
import { type Bag, containsUnknown, mapValues } from "../../model/value.ts";
import { Failure, reasonFor } from "../errors.ts";
import { findExisting, refuseOther, takeExisting } from "../ownership/existing.ts";
import { reveal } from "../secrets.ts";
import type { Session } from "../session.ts";
import { ResourceCall, type ResourceRequest } from "./call.ts";
import { preview } from "./preview.ts";
import { assertStored } from "./unstored.ts";

type Old = ResourceCall["old"] | undefined;

/** Enough for any run of failed replacements, and little to keep in the state. */
const MOST_REPLACED = 100;

/** Creates or updates a resource, or previews that. An update is a request with an ID. */
export function writeResource(session: Session, request: ResourceRequest): Promise<{ id: string; outputs: Bag }> {
  const verb = request.id === undefined ? "create" : "update";
  return ResourceCall.run(session, verb, request, async (call) => {
    const { news = {} } = request;
    const { owner, resource } = call;
    const old = verb === "update" ? call.old : undefined;
    const given = old ? call.wanted : call.given;
    if (request.isPreview) {
      await call.locate(old ?? given);
      return { id: "", outputs: call.outputs(old?.id, await preview(call, given, old), news) };
    }

    const { problems } = check(resource.inputs, reveal(news));
    if (containsUnknown(given)) problems.push("an input is still unknown");
    if (problems.length > 0) throw new Error(problems.join("; "));
    const inputs = old ? given : await call.inheriting(given);
    await call.locate(old ?? inputs);

    const had = old ? owner.had(call.owned(old), old.id) : owner.earlier?.had;
    owner.claim(call.owned({ ...old, ...inputs }), { had, generation: old && owner.record.generation });
    if (!old) {
      owner.record.generation = randomUUID();
      const isComparable = !resource.identity.partOf && had?.region === owner.where.region;
      if (isComparable)
        owner.record.replaced = [had?.replaced ?? [], had?.createIndexes ?? []].flat().slice(-MOST_REPLACED);
    }
    return apply(call, inputs, old, news);
  });
}

async function apply(call: ResourceCall, inputs: Bag, old: Old, news: Bag) {
  const { resource, owner } = call;
  const record = (live: Bag, isUnfinished: boolean) => {
    const id = old?.id ?? live.id ?? resource.identity.id?.(inputs);
    if (typeof id !== "string" || id === "") throw new TypeError(`${resource.name} gave no ID`);
    const state = call.merge({ ...mapValues(resource.outputs ?? {}, (_, key) => old?.[key]), ...inputs }, live);
    owner.claim(call.owned({ ...state, id }), { had: owner.earlier?.had, generation: owner.record.generation });
    call.learn(live, isUnfinished);
    return { id, outputs: call.outputs(id, state, news) };
  };

  const isLeftOut = (key: string) => resource.inputs[key]?.traits.computed && (news[key] ?? undefined) === undefined;
  let reached: Bag | undefined;
  const context = {
    ...call.context,
    old,
    given: mapValues(inputs, (value, key) => (isLeftOut(key) ? undefined : value)),
    checkpoint(live: Bag) {
      reached = { ...reached, ...live };
    },
    async lookUp() {
      const found = await findExisting(call, inputs);
      return found && diff(resource.inputs, call.merge(inputs, found), inputs).length === 0 ? found : undefined;
    },
  };
  try {
    const written = await owner.writing(() =>
      old ? update(call, inputs, old, context) : create(call, inputs, context),
    );
    const live: Bag = { ...asStored(resource.inputs, inputs), ...reached, ...written };
    // The object exists by now, so a failure to learn its index must not fail the write.
    const readIndex = async () => (await findExisting(call, inputs).catch(() => undefined))?.createIndex;
    if (resource.identity.id) live.createIndex ??= await readIndex();
    const id = String(old?.id ?? live.id ?? resource.identity.id?.(inputs));
    const save = (stored: Bag) => context.checkpoint({ ...live, ...stored });
    await assertStored(call, { inputs, given: context.given }, { ...call.merge(inputs, live), id }, save);
    return record(live, false);
  } catch (error) {
    if (!reached) throw error;
    const { id, outputs } = record(reached, true);
    // The engine keeps the old inputs after a failed update, and takes the new ones after a failed create.
    const isInInputs = (key: string) => {
      const field = resource.inputs[key];
      return field !== undefined && (!old || isSame(field, old[key], call.context.declared?.[key]));
    };
    throw new Failure(reasonFor(error), { id, outputs, isInInputs }, error);
  }
}

type Writing = WriteContext<unknown, Bag, Bag> & { old: Old };

/** Without `update`, only a change that the state alone takes in gets here, and a read is all that it needs. */
async function update(call: ResourceCall, inputs: Bag, old: NonNullable<Old>, context: Writing) {
  const { write, update, read } = call.resource;
  await refuseOther(call);
  return { ...(await (write ? write(inputs, context) : update ? update(inputs, old, context) : read(old, context))) };
}

/** Creates the object, or takes over the one that is there as an import and an update would. */
async function create(call: ResourceCall, inputs: Bag, context: Writing, hasLostRace = false): Promise<Bag> {
  const { resource } = call;
  // A token may be allowed to write what it cannot read.
  const unread = hasLostRace && resource.identity.id ? { id: resource.identity.id(inputs) } : undefined;
  const found = (await findExisting(call, inputs)) ?? unread;
  if (!found) {
    try {
      return { ...(await (resource.write ?? resource.create)?.(inputs, context)) };
    } catch (error) {
      if (error instanceof AlreadyExists && !hasLostRace) return create(call, inputs, context, true);
      if (!(error instanceof AlreadyExists || error instanceof Unreachable)) await checkpointIfMade(context);
      throw error;
    }
  }
  const { state, fixed } = await takeExisting(call, inputs, found);
  if (fixed.length > 0 && resource.update) {
    throw new Error(`the object that is there has another ${fixed.join(" and ")}, which cannot be changed`);
  }
  const { id } = state;
  const taking = { ...context, old: state, checkpoint: (live: Bag) => context.checkpoint({ id, ...live }) };
  const written = resource.update?.(inputs, state, taking) ?? (resource.write ?? resource.create)?.(inputs, taking);
  return { id, ...(await written) };
}

/** A create can fail after its write. If the state did not hold the object then, the next run would refuse it. */
async function checkpointIfMade({ lookUp, checkpoint }: Writing): Promise<void> {
  const made = await lookUp()
    .catch(lookUp)
    .catch(() => undefined);
  if (made) checkpoint(made);
}

/** What a read would give for the inputs that a write says nothing of, so that the next refresh shows no change. */
function asStored(fields: Fields, inputs: Bag): Bag {
  const isPlain = (field: Field) => !isKept(field) && !field.traits.computed && !field.traits.whenGiven;
  return zeroFilled(
    mapValues(fields, (field) => (isPlain(field) ? field : undefined)),
    inputs,
  );
}

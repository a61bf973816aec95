import { check } from "../../model/check.ts";
import { type Change, diff } from "../../model/diff.ts";
import { type Field, type Fields, isKept } from "../../model/field.ts";
import { graftAll, type Path } from "../../model/path.ts";
import { namesOf } from "../../model/resource.ts";
import { zeroFilled } from "../../model/spelling.ts";
import { asBag, type Bag, containsUnknown, mapValues } from "../../model/value.ts";
import { Failure, reasonFor } from "../errors.ts";
import { assertSameObject, findEqual, findExisting } from "../ownership/existing.ts";
import { locate } from "../ownership/locate.ts";
import { reveal } from "../secrets.ts";
import type { Session } from "../session.ts";
import { closeState, RECORD } from "../state/record.ts";
import { ResourceCall } from "./call.ts";
import { type AnyWriteContext, create } from "./create.ts";
import { changesOf } from "./diff.ts";
import { preview } from "./preview.ts";
import type { ResourceRequest } from "./request.ts";
import { withUndeclared } from "./undeclared.ts";
import { assertStored } from "./unstored.ts";

type Old = ResourceCall["old"] | undefined;

/** This is enough for any series of failed replacements, and keeps the state small. */
const MOST_REPLACED = 100;

const MOVED = "it was made on the stack's former cluster, so it must be replaced. Run `pulumi up` again.";

/** Creates or updates a resource, or previews that. An update is a request with an ID. */
export function writeResource(session: Session, request: ResourceRequest): Promise<{ id: string; outputs: Bag }> {
  const verb = request.id === undefined ? "create" : "update";
  return ResourceCall.run(session, verb, request, async (call) => {
    const { news = {} } = request;
    const { ownership, resource } = call;
    const old = verb === "update" ? call.old : undefined;
    const given = old ? call.wanted : call.given;
    if (request.isPreview) {
      await begin(call, given, old);
      return {
        id: "",
        outputs: { ...call.outputs(old?.id, await preview(call, given, old), news), [RECORD]: undefined },
      };
    }

    try {
      const { problems } = check(resource.inputs, reveal(news));
      if (containsUnknown(given)) problems.push("an input is still unknown");
      if (problems.length > 0) throw new Error(problems.join("; "));
      const inputs = old ? given : await call.inheriting(given);
      await begin(call, inputs, old);
      return await apply(call, inputs, old, news);
    } catch (error) {
      const isSaved = old || (error instanceof Failure && error.partial);
      if (!isSaved) ownership.claimAsFailed([], ownership.earlier?.had?.generation);
      else if (!ownership.earlier?.missed) ownership.claimAsFailed([], ownership.generation);
      throw error;
    } finally {
      call.run.predecessors.delete(request.urn);
    }
  });
}

/** Finds the place, makes sure that the write belongs there, and claims what it is to own. */
async function begin(call: ResourceCall, inputs: Bag, old: Old): Promise<void> {
  const { context, ownership, resource, run } = call;
  const need = context.isPreview ? "optional" : "required";
  const had = old ? undefined : await heldByPredecessor(call, need);
  if ((await locate(call, old ?? inputs, need)) === "moved") throw new Error(MOVED);
  if (old) {
    await assertNoReplacement(call);
    const held = ownership.had(call.owned(old), old.id);
    if (!context.isPreview) ownership.identify();
    return ownership.claim(call.owned({ ...old, ...inputs }), { had: held, generation: ownership.generation });
  }
  if (run.clusters.refusal) throw run.clusters.refusal;
  ownership.identify();
  ownership.claim(call.owned(inputs), { had });
  if (resource.identity.partOf || had?.region !== ownership.where.region) return;
  ownership.record.replaced = [had?.replaced ?? [], had?.createIndexes ?? []].flat().slice(-MOST_REPLACED);
}

/** What the resource that this create replaces has on this cluster. Options such as `replaceWith` skip its Diff. */
async function heldByPredecessor({ predecessor }: ResourceCall, need: "required" | "optional") {
  if (!predecessor) return undefined;
  const { ownership, old } = predecessor;
  if ((await locate(predecessor, old, need)) === "here") return ownership.had(predecessor.owned(old), old.id);
  ownership.leaveBehind();
  return undefined;
}

/** The engine never sends such an update, but `pulumi do` does. */
async function assertNoReplacement(call: ResourceCall): Promise<void> {
  const { resource, context, old, wanted } = call;
  const replacing = (changes: Change[]) =>
    new Set(changes.flatMap(({ path, replaces }) => (replaces ? path.slice(0, 1) : [])));
  const byField = diff(resource.inputs, old, wanted, context.declared);
  const mayReplace = resource.update || resource.write ? replacing(byField).size > 0 : byField.length > 0;
  const keys = mayReplace ? [...replacing((await changesOf(call)).changes)] : [];
  if (keys.length > 0) throw new Error(`an update cannot change ${keys.join(" or ")}. Replace the resource instead.`);
}

async function apply(call: ResourceCall, inputs: Bag, old: Old, news: Bag) {
  const { resource, ownership } = call;
  let keptPaths: Path[] = [];
  const record = (learned: Bag, isUnfinished: boolean) => {
    // Only a refresh records in the state what others have set.
    const live = asBag(graftAll(learned, old, keptPaths));
    const id = old?.id ?? live.id ?? resource.identity.id?.(inputs);
    if (typeof id !== "string" || id === "") throw new TypeError(`${resource.name} gave no ID`);
    const state = call.merge({ ...mapValues(resource.outputs ?? {}, (_, key) => old?.[key]), ...inputs }, live);
    const [names, { generation }] = [call.owned({ ...state, id }), ownership];
    if (isUnfinished) ownership.claimAsFailed(names, generation);
    else ownership.claim(names, { had: ownership.earlier?.had, generation, stage: old ? undefined : "created" });
    call.recordIdentity(live, isUnfinished);
    return { id, ...call.marked(id, state, news) };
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
    lookUp: () => findEqual(call, inputs),
  };
  try {
    const written = await ownership.withRemovalLock(async () => {
      if (!old) {
        const [name] = namesOf(resource, call.placed(inputs));
        return ownership.withCreateLock(name, () => create(call, inputs, context));
      }
      const kept = await withUndeclared(call, inputs, reveal(news), await assertSameObject(call));
      keptPaths = kept.paths;
      return update(call, kept.inputs, old, context);
    });
    const live: Bag = { ...asStored(resource.inputs, inputs), ...reached, ...written };
    // The object exists by now, so a failure to learn its index must not fail the write.
    const readIndex = async () => (await findExisting(call, inputs).catch(() => undefined))?.createIndex;
    if (resource.identity.id) live.createIndex ??= await readIndex();
    const id = String(old?.id ?? live.id ?? resource.identity.id?.(inputs));
    const save = (stored: Bag) => context.checkpoint({ ...live, ...stored });
    await assertStored(call, { inputs, given: context.given }, { ...call.merge(inputs, live), id }, save);
    const saved = record(live, false);
    return { id: saved.id, outputs: closeState(call.fields, saved) };
  } catch (error) {
    if (!reached) throw error;
    throw new Failure(reasonFor(error), { ...record(reached, true), fields: call.fields }, error);
  }
}

/** Without `update`, only a change that affects just the state gets here, and a read is all that it needs. */
async function update(call: ResourceCall, inputs: Bag, old: NonNullable<Old>, context: AnyWriteContext) {
  const { write, update, read } = call.resource;
  return { ...(await (write ? write(inputs, context) : update ? update(inputs, old, context) : read(old, context))) };
}

/** What a read would give for the inputs that a write says nothing of, so that the next refresh shows no change. */
function asStored(fields: Fields, inputs: Bag): Bag {
  const isPlain = (field: Field) => !isKept(field) && !field.traits.computed && !field.traits.whenGiven;
  return zeroFilled(
    mapValues(fields, (field) => (isPlain(field) ? field : undefined)),
    inputs,
  );
}

import { check } from "../../model/check.ts";
import type { WriteContext } from "../../model/context.ts";
import { isSame } from "../../model/diff.ts";
import { Unreachable } from "../../model/errors.ts";
import { type Field, type Fields, isKept } from "../../model/field.ts";
import { inheriting } from "../../model/package.ts";
import type { Resource } from "../../model/resource.ts";
import { zeroFilled } from "../../model/settle.ts";
import { type Bag, containsUnknown, mapValues, UNKNOWN } from "../../model/value.ts";
import { Failure, reasonFor } from "../errors.ts";
import { reveal } from "../secrets.ts";
import type { Session } from "../session.ts";
import { ResourceCall, type ResourceRequest } from "./call.ts";

type Old = ResourceCall["old"] | undefined;

/** Creates or updates a resource, or previews that. An update is a request with an ID. */
export function writeResource(session: Session, request: ResourceRequest): Promise<{ id: string; outputs: Bag }> {
  const verb = request.id === undefined ? "create" : "update";
  return ResourceCall.run(session, verb, request, async (call) => {
    const { news = {} } = request;
    const old = verb === "update" ? call.old : undefined;
    const inputs = old ? call.wanted : call.given;
    if (request.isPreview) return { id: "", outputs: call.outputs(old?.id, await preview(call, inputs, old), news) };

    const { problems } = check(call.resource.inputs, reveal(news));
    if (containsUnknown(inputs)) problems.push("an input is still unknown");
    if (problems.length > 0) throw new Error(problems.join("; "));
    const placed = old ? inputs : await inheriting(call.pkg, call.resource, inputs, call.context.client);
    return apply(call, placed, old, news);
  });
}

async function apply(call: ResourceCall, inputs: Bag, old: Old, news: Bag) {
  const { resource } = call;
  const chosenId = old?.id ?? resource.id?.(inputs);
  const record = (live: Bag) => {
    const id = old?.id ?? live.id ?? chosenId;
    if (typeof id !== "string" || id === "") throw new TypeError(`${resource.name} gave no ID`);
    const state = call.merge({ ...mapValues(resource.outputs ?? {}, (_, key) => old?.[key]), ...inputs }, live);
    const identity = call.identity(state);
    if (identity !== undefined) call.context.ownership.claim(identity);
    return { id, outputs: call.outputs(id, state, news) };
  };

  if (!old && chosenId !== undefined) await noteTakeover(call, { ...inputs, id: chosenId });
  let reached: Bag | undefined;
  const checkpoint = (live: Bag) => {
    reached = { ...reached, ...live };
  };
  const context = { ...call.context, old, checkpoint };
  try {
    const live = await handle(resource, inputs, context);
    return record({ ...asStored(resource.inputs, inputs), ...reached, ...live });
  } catch (error) {
    if (!reached) throw error;
    const { id, outputs } = record(reached);
    // The engine keeps the old inputs after a failed update, and takes the new ones after a failed create.
    const [savedInputs, written] = old ? [call.context.declared ?? {}, old] : [inputs, reveal(outputs)];
    const isInInputs = (key: string) => {
      const field = resource.inputs[key];
      return field !== undefined && isSame(field, written[key], savedInputs[key]);
    };
    throw new Failure(reasonFor(error), { id, outputs, isInInputs });
  }
}

/** Without `update`, only a change that the state alone takes in gets here, and a read is all that it needs. */
function handle(resource: Resource<unknown>, inputs: Bag, context: WriteContext<unknown, Bag, Bag> & { old: Old }) {
  const { old } = context;
  if (resource.write) return resource.write(inputs, context);
  if (!old) return resource.create?.(inputs, context);
  return resource.update ? resource.update(inputs, old, context) : resource.read(old, context);
}

/** What a read would give for the inputs that a write says nothing of, so that the next refresh shows no change. */
function asStored(fields: Fields, inputs: Bag): Bag {
  const isPlain = (field: Field) => !isKept(field) && !field.traits.computed && !field.traits.whenGiven;
  return zeroFilled(
    mapValues(fields, (field) => (isPlain(field) ? field : undefined)),
    inputs,
  );
}

/** A forced replacement creates before it deletes, so it finds the very object that it is about to replace. */
async function noteTakeover({ resource, context }: ResourceCall, known: Bag & { id: string }): Promise<void> {
  // A token may be allowed to write what it cannot read. The write itself says so, if that is not the reason.
  const existing = await resource.read(known, context).catch((error) => {
    if (error instanceof Unreachable) throw error;
  });
  if (!existing) return;
  context.ownership.tookOver();
  context.log.info("The object is already on the server, so this resource takes it over.");
}

/** The inputs come out as they went in. What the server decides is unknown, unless it is stable or foreseen. */
async function preview({ resource, context, fields }: ResourceCall, inputs: Bag, old: Old): Promise<Bag> {
  const foreseen: Bag = (containsUnknown(inputs) ? undefined : await resource.preview?.(inputs, old, context)) ?? {};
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

import { type Change, diff } from "../../model/diff.ts";
import { namesOf } from "../../model/ownership.ts";
import { isUnder } from "../../model/path.ts";
import { type Bag, containsUnknown, isZero } from "../../model/value.ts";
import { containsSecret, isExposed, reveal } from "../secrets.ts";
import type { Session } from "../session.ts";
import { ResourceCall, type ResourceRequest } from "./call.ts";
import { hasGeneratedName } from "./naming.ts";

/** Compares the new inputs with the old outputs, which is where drift and half-applied updates show. */
export function diffResource(session: Session, request: ResourceRequest) {
  return ResourceCall.run(session, "compare", request, async (call) => {
    const { resource, context, owner, old, wanted } = call;
    const { news = {}, oldOutputs = {} } = request;
    const isKnown = !containsUnknown(wanted);

    // The engine also compares during a refresh, with no Check, and then the resource may be on its way out.
    const isChecked = owner.earlier !== undefined && owner.earlier.generation === undefined;
    await call.locate(old, true);

    // Naming the place that a blank has stood for moves nothing.
    const placed = call.placed(old);
    const staysPut = ({ path: [key = ""] }: Change) => placed[key] !== old[key] && placed[key] === wanted[key];
    const byField = diff(resource.inputs, old, wanted, context.declared);
    const found = {
      changes: byField.map((change) => (staysPut(change) ? { ...change, replaces: false } : change)),
      deleteFirst: undefined,
    };
    const comparing = { ...context, changes: found.changes, isRefresh: !isChecked };
    const corrected = (isKnown && (await resource.diff?.(wanted, old, comparing))) || found;
    const canUpdate = resource.update ?? resource.write;
    const changes = corrected.changes
      .filter(({ path }) => !context.ignored.some((pattern) => isUnder(path, pattern)))
      .map((change) => (canUpdate || isOptionOnly(call, change) ? change : { ...change, replaces: true }));

    const isReplacement = changes.some((change) => change.replaces);
    if (isChecked) {
      const kept = isReplacement ? {} : old;
      const generation = isReplacement ? undefined : owner.record.generation;
      owner.claim(call.owned({ ...kept, ...wanted }), { had: owner.had(call.owned(old), old.id), generation });
    }
    // `replaceOnChanges` can make a replacement of any change, and only `write` can take the old object's place.
    const mayCollide = isReplacement || (changes.length > 0 && !resource.write);
    return {
      changes: changes.length > 0 ? changes : newlySecret(call, oldOutputs, news),
      deleteFirst: corrected.deleteFirst ?? (mayCollide && wouldCollide(call, wanted, reveal(news), isKnown)),
      isUnfinished: isChecked && context.isUnfinished,
    };
  });
}

/** A change that only the state needs to take in: an option, or an unreadable value that an import could not learn. */
function isOptionOnly({ resource, old }: ResourceCall, { path: [key = ""] }: Change): boolean {
  const traits = resource.inputs[key]?.traits;
  return Boolean(traits?.local || (traits?.unreadable && isZero(old[key])));
}

/** Whether the replacement would be the same object on the server, or need the same name. */
function wouldCollide(call: ResourceCall, wanted: Bag, news: Bag, isKnown: boolean): boolean {
  const isRenamed = hasGeneratedName(news);
  if (call.resource.inputs.name?.traits.autoNamed && !isRenamed && wanted.name === call.old.name) return true;
  if (!isKnown) return false;
  const names = (values: Bag) => namesOf(call.resource, call.placed({ ...values, id: undefined }));
  const [before] = names(call.old);
  const isMoved =
    call.placed(call.old).datacenter !== call.placed(wanted).datacenter && !call.resource.identity.isGlobal;
  return !isMoved && names(isRenamed ? { ...wanted, name: `${wanted.name} renewed` } : wanted).includes(before ?? "");
}

/** With no diff the engine keeps the old outputs, where a value that just became secret would stay in clear. */
function newlySecret({ resource }: ResourceCall, oldOutputs: Bag, news: Bag): Change[] {
  return Object.entries(resource.inputs)
    .filter(([key, field]) => containsSecret(news[key]) && isExposed(field, news[key], oldOutputs[key]))
    .map(([key]) => ({ path: [key], kind: "update", replaces: false }));
}

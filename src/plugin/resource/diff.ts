import { type Change, diff } from "../../model/diff.ts";
import { isUnder } from "../../model/path.ts";
import { namesOf } from "../../model/resource.ts";
import { type Bag, containsUnknown, isZero } from "../../model/value.ts";
import { locate } from "../ownership/locate.ts";
import { containsSecret, isExposed, reveal } from "../secrets.ts";
import type { Session } from "../session.ts";
import { ResourceCall } from "./call.ts";
import { hasGeneratedName } from "./naming.ts";
import type { ResourceRequest } from "./request.ts";

/** Compares the new inputs with the old outputs, which is where drift and half-applied updates show. */
export function diffResource(session: Session, request: ResourceRequest) {
  return ResourceCall.run(session, "compare", request, async (call) => {
    const { resource, context, ownership, run, old, wanted } = call;
    const { urn, news = {} } = request;

    // The engine also compares during a refresh, with no Check, and then the program may no longer have the resource.
    const { isChecked } = ownership;
    if (isChecked) run.notePredecessor(request);
    if ((await locate(call, old, run.acceptsNewCluster ? "required" : "optional")) === "moved") {
      const moved: Change = { path: ["cluster"], kind: "update", replaces: true };
      return { changes: [moved], deleteFirst: false };
    }

    const { changes, deleteFirst } = await changesOf(call, !isChecked);
    const isReplacement = changes.some((change) => change.replaces);
    const shown = changes.length > 0 ? changes : newlySecret(call, news);
    if (isChecked) {
      const kept = isReplacement ? {} : old;
      const generation = isReplacement ? undefined : ownership.generation;
      ownership.claim(call.owned({ ...kept, ...wanted }), { had: ownership.had(call.owned(old), old.id), generation });
      if (shown.length === 0 && !context.isUnfinished) run.predecessors.delete(urn);
    }
    // `replaceOnChanges` can make a replacement of any change, and only `write` can take the old object's place.
    const mayCollide = isReplacement || (changes.length > 0 && !resource.write);
    return {
      changes: shown,
      deleteFirst: deleteFirst ?? (mayCollide && wouldCollide(call, wanted, reveal(news))),
      isUnfinished: isChecked && context.isUnfinished,
    };
  });
}

export async function changesOf(call: ResourceCall, isRefresh = false) {
  const { resource, context, old, wanted } = call;
  // Naming the place that an empty input already stood for moves nothing.
  const placed = call.placed(old);
  const staysPut = ({ path: [key = ""] }: Change) => placed[key] !== old[key] && placed[key] === wanted[key];
  const byField = diff(resource.inputs, old, wanted, context.declared).map((change) =>
    staysPut(change) ? { ...change, replaces: false } : change,
  );
  const comparing = { ...context, changes: byField, isRefresh };
  const corrected = containsUnknown(wanted) ? undefined : await resource.diff?.(wanted, old, comparing);
  const canUpdate = resource.update ?? resource.write;
  const changes = (corrected?.changes ?? byField)
    .filter(({ path }) => !context.ignored.some((pattern) => isUnder(path, pattern)))
    .map((change) => (canUpdate || isOptionOnly(call, change) ? change : { ...change, replaces: true }));
  return { changes, deleteFirst: corrected?.deleteFirst };
}

/** Whether a change affects only the state: an option, or an unreadable value that an import could not learn. */
function isOptionOnly({ resource, old }: ResourceCall, { path: [key = ""] }: Change): boolean {
  const traits = resource.inputs[key]?.traits;
  return Boolean(traits?.local || (traits?.unreadable && isZero(old[key])));
}

/** Whether the replacement would be the same object on the server, or need the same name. */
function wouldCollide(call: ResourceCall, wanted: Bag, news: Bag): boolean {
  const isRenamed = hasGeneratedName(news);
  if (call.resource.inputs.name?.traits.autoNamed && !isRenamed && wanted.name === call.old.name) return true;
  if (containsUnknown(wanted)) return false;
  const names = (values: Bag) => namesOf(call.resource, call.placed({ ...values, id: undefined }));
  const [before] = names(call.old);
  const isMoved =
    call.placed(call.old).datacenter !== call.placed(wanted).datacenter && !call.resource.identity.isGlobal;
  return !isMoved && names(isRenamed ? { ...wanted, name: `${wanted.name} renewed` } : wanted).includes(before ?? "");
}

/** With no diff the engine keeps the old outputs, where a value that just became secret would stay in plaintext. */
function newlySecret({ resource, oldOutputs }: ResourceCall, news: Bag): Change[] {
  return Object.entries(resource.inputs)
    .filter(([key, field]) => containsSecret(news[key]) && isExposed(field, news[key], oldOutputs[key]))
    .map(([key]) => ({ path: [key], kind: "update", replaces: false }));
}

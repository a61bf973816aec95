import { type Change, diff } from "../../model/diff.ts";
import { isUnder } from "../../model/path.ts";
import { type Bag, containsUnknown, isZero } from "../../model/value.ts";
import { containsSecret, isExposed, reveal } from "../secrets.ts";
import type { Session } from "../session.ts";
import { ResourceCall, type ResourceRequest } from "./call.ts";
import { hasGeneratedName } from "./naming.ts";

/** Compares the new inputs with the old outputs, which is where drift and half-applied updates show. */
export function diffResource(session: Session, request: ResourceRequest) {
  return ResourceCall.run(session, "compare", request, async (call) => {
    const { resource, context, old, wanted } = call;
    const { news = {}, oldOutputs = {} } = request;
    const isKnown = !containsUnknown(wanted);

    // If the run that took the object over stopped early, its former owner is deleted in this one.
    const taken = context.ownership.hasTakenOver ? call.identity(old) : undefined;
    if (taken !== undefined) context.ownership.claim(taken);

    const found = { changes: diff(resource.inputs, old, wanted, context.declared), deleteFirst: undefined };
    const corrected = (isKnown && (await resource.diff?.(wanted, old, { ...context, ...found }))) || found;
    const canUpdate = resource.update ?? resource.write;
    const changes = corrected.changes
      .filter(({ path }) => !context.ignored.some((pattern) => isUnder(path, pattern)))
      .map((change) => (canUpdate || isOptionOnly(call, change) ? change : { ...change, replaces: true }));

    const isReplacement = changes.some((change) => change.replaces);
    const deleteFirst = corrected.deleteFirst ?? (isReplacement && wouldCollide(call, wanted, reveal(news), isKnown));
    return { changes: changes.length > 0 ? changes : newlySecret(call, oldOutputs, news), deleteFirst };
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
  const identity = call.identity(call.old);
  if (identity === undefined || !isKnown) return false;
  return identity === call.identity(isRenamed ? { ...wanted, name: `${wanted.name} renewed` } : wanted);
}

/** With no diff the engine keeps the old outputs, where a value that just became secret would stay in clear. */
function newlySecret({ resource }: ResourceCall, oldOutputs: Bag, news: Bag): Change[] {
  return Object.entries(resource.inputs)
    .filter(([key, field]) => containsSecret(news[key]) && isExposed(field, news[key], oldOutputs[key]))
    .map(([key]) => ({ path: [key], kind: "update", replaces: false }));
}

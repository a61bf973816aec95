import { namesOf } from "../../model/resource.ts";
import { assertSameObject } from "../ownership/existing.ts";
import { locate } from "../ownership/locate.ts";
import { NOT_REPLACED } from "../ownership/messages.ts";
import type { Session } from "../session.ts";
import { ResourceCall } from "./call.ts";
import type { ResourceRequest } from "./request.ts";

export function deleteResource(session: Session, request: ResourceRequest): Promise<void> {
  return ResourceCall.run(session, "delete", request, async (call) => {
    const { resource, context, ownership, old } = call;
    if (ownership.isLeftBehind || (await locate(call, old, "required")) === "moved") {
      return context.log.info("Nothing is deleted, because the object was made on the stack's former cluster.");
    }
    // With deleteBeforeReplace, the delete can come before the check of a resource that shares the object.
    const owned = call.owned(old);
    if (ownership.isDeletedFirst(owned)) await ownership.awaitClaims();
    await ownership.claimAndDelete(owned, old.id, async () => {
      const keeper = namesOf(resource, call.placed(old))
        .map((name) => ownership.keeperOf(name))
        .find(Boolean);
      // With `adopt`, a create that could not see what it replaces has taken the old object for the new one.
      if (keeper?.isBlindReplacement && resource.identity.holdsData) throw new Error(NOT_REPLACED);
      if (keeper) {
        await resource.handOver?.(old, keeper, context);
        return context.log.info("The object stays on the server, because another resource of this stack owns it.");
      }
      await assertSameObject(call);
      await resource.delete(old, context);
    });
  });
}

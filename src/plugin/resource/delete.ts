import { namesOf } from "../../model/ownership.ts";
import { refuseOther } from "../ownership/existing.ts";
import type { Session } from "../session.ts";
import { ResourceCall, type ResourceRequest } from "./call.ts";

export function deleteResource(session: Session, request: ResourceRequest): Promise<void> {
  return ResourceCall.run(session, "delete", request, async (call) => {
    const { resource, context, owner, old } = call;
    await call.locate(old);
    await owner.deleting(call.owned(old), old.id, async () => {
      if (namesOf(resource, call.placed(old)).some((name) => owner.isClaimed(name))) {
        return context.log.info("The object stays on the server, because another resource of this stack owns it.");
      }
      await refuseOther(call);
      await resource.delete(old, context);
    });
  });
}

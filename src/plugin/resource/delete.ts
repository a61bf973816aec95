import type { Session } from "../session.ts";
import { ResourceCall, type ResourceRequest } from "./call.ts";

export function deleteResource(session: Session, request: ResourceRequest): Promise<void> {
  return ResourceCall.run(session, "delete", request, async (call) => {
    const { resource, context, old } = call;
    const identity = call.identity(old);
    if (identity !== undefined && context.ownership.hasSuccessor(identity)) {
      context.log.info("The object stays on the server, because this update wrote it again for another resource.");
    } else {
      await resource.delete(old, context);
    }
  });
}

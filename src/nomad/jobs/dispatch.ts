import type { ResourceContext } from "../../model/context.ts";
import type { NomadClient } from "../client/client.ts";
import type { LiveJob } from "./api.ts";
import { digest } from "./content.ts";
import type { JobHandle } from "./handle.ts";
import { privateKey } from "./read/triggers.ts";
import { hasFailed, runOf } from "./watch/verdict.ts";

interface Dispatch {
  meta?: Record<string, string>;
  payload?: string;
  triggers?: unknown;
  idPrefixTemplate?: string;
  idempotencyToken?: string;
  priority?: number;
}

/** Each attempt at one run has the same token, even in another process, so a lost reply never dispatches twice. */
export async function tokenFor(inputs: Dispatch, context: ResourceContext<NomadClient, object>): Promise<string> {
  const { meta = {}, payload = "", triggers, idPrefixTemplate = "", idempotencyToken } = inputs;
  // Anyone who can read the run can read its token, so secret triggers need a private key.
  const key = context.isSecret("triggers") ? [await privateKey(context)] : [];
  return (
    idempotencyToken ||
    `pulumi-${digest([context.urn, context.ownership.stack.id, meta, payload, triggers, idPrefixTemplate, ...key])}`
  );
}

export async function dispatch(
  parent: JobHandle,
  { meta, payload, idPrefixTemplate, priority }: Dispatch,
  token: string,
) {
  const body = {
    Meta: meta,
    Payload: payload ? Buffer.from(payload).toString("base64") : undefined,
    IdPrefixTemplate: idPrefixTemplate,
    Priority: priority,
  };
  const { DispatchedJobID: id, EvalID } = await parent.client.post<{ DispatchedJobID: string; EvalID: string }>(
    parent.url("dispatch"),
    body,
    parent.options({ idempotency_token: token }),
  );
  // Nomad gives no evaluation when the token has found an earlier run.
  return { id, existed: !EvalID };
}

export async function hasFailedForGood(handle: JobHandle, live: LiveJob): Promise<boolean> {
  if (live.Stop) return true;
  return live.Status === "dead" && runOf(live, [], await handle.allocations()).allocations.some(hasFailed);
}

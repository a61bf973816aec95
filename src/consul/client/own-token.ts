import { isRefusal } from "../../http/errors.ts";
import type { Context } from "../../model/context.ts";
import type { ConsulClient } from "./client.ts";
import type { Scope } from "./scope.ts";

/** Works in the scope that the state records. If the recorded `token` is no longer valid, the provider's is used. */
export async function inRecordedScope<T>(
  scope: Scope,
  { client, log }: Context<ConsulClient>,
  work: (consul: ConsulClient) => Promise<T>,
): Promise<T> {
  try {
    return await work(client.in(scope));
  } catch (error) {
    if (!scope.token || !isRefusal(error, /ACL not found/)) throw error;
    log.warn("The resource's own token has expired or been deleted, so the provider's token is used.");
    return work(client.in({ ...scope, token: undefined }));
  }
}

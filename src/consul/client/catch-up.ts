/**
 * A server that becomes leader just after a restart answers before it has caught up with its own log. For a moment it
 * denies that objects and tokens exist: it refuses to update them, and reports changes that it has not made.
 */
import { sleep } from "../../http/concurrency.ts";
import { isRefusal } from "../../http/errors.ts";
import { isUnavailable } from "../../http/retry.ts";

/** An agent holds a request during an election, so one that took this long may be among the new leader's first. */
const ELECTION_MILLISECONDS = 1000;
const CATCH_UP_MILLISECONDS = 500;

interface Call {
  method: string;
  path: string;
  /** It was already repeated for as long as its refusal could pass. */
  wasRetried: boolean;
  signal: AbortSignal;
}

/** Sends a request, and once more if its answer may have come from such a leader. */
export async function retryAfterElection<T>(send: () => Promise<T>, { method, path, wasRetried, signal }: Call) {
  const started = Date.now();
  const wasHeld = () => method !== "GET" && Date.now() - started > ELECTION_MILLISECONDS;
  try {
    const reply = await send();
    // Consul skips these when it sees nothing to do, and nothing is read back that would tell.
    const maySkip = method === "DELETE" || /^\/v1\/(connect\/ca\/configuration|catalog\/deregister)$/.test(path);
    if (!maySkip || !wasHeld() || signal.aborted) return reply;
  } catch (error) {
    // Of one ACL object, "ACL not found" says that it is missing, and `find` sorts that out.
    const isAclRead = method === "GET" && /^\/v1\/acl\/[\w-]+\//.test(path);
    const isTokenUnknown = isRefusal(error, /ACL not found$/) && !isAclRead;
    const isRefusedByNewLeader = isRefusal(error, 500) && !isUnavailable(error) && !wasRetried && wasHeld();
    if (!isTokenUnknown && !isRefusedByNewLeader) throw error;
  }
  await sleep(CATCH_UP_MILLISECONDS, signal);
  return send();
}

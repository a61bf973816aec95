/**
 * In Consul 1.14.11, a server that becomes leader just after a restart answers before it has caught up with its own
 * log. For a moment it gives old settings, denies that objects and tokens exist, and reports changes that it has not
 * made.
 */

import type { HttpClient, Reply } from "../../http/client.ts";
import { sleep } from "../../http/concurrency.ts";
import { ApiError, isRefusal } from "../../http/errors.ts";
import { perRun } from "../../http/per-run.ts";
import { isUnavailable } from "../../http/retry.ts";

/** An agent holds a request during an election, so one that took this long may be among the new leader's first. */
const ELECTION_MILLISECONDS = 1000;
const CATCH_UP_MILLISECONDS = 500;

/** A leader that has not caught up answers these requests wrongly, with no error. */
const SILENTLY_MISJUDGED = [
  // Consul 1.14.11 ignores `?consistent` on these paths.
  /^GET \/v1\/(connect\/ca|operator\/autopilot)\/configuration$/,
  // Consul skips these writes when its outdated state shows nothing to change.
  /^PUT \/v1\/(config|connect\/ca\/configuration|catalog\/deregister)$/,
  /^DELETE (?!\/v1\/kv\/)/,
];

/** Any token may ask for this session, and gets an empty list once the leader has caught up. */
const NO_SESSION = "/v1/session/info/ffffffff-ffff-ffff-ffff-ffffffffffff";

/** A consistent read of these paths waits for the leader to catch up, as a read of the session does. */
const WAITS_FOR_LEADER = /^\/v1\/(acl\/(policy|role|token|auth-method|binding-rule)|config|kv|session|catalog\/node)\//;
/** No server restarts and wins an election in this time, so a read this recent came from the present leader. */
const SAME_LEADER_MILLISECONDS = 200;

interface Leader {
  /** When the leader last answered a read that waits for it to catch up. */
  caughtUpAt: number;
}

const leaders = perRun(() => new Map<unknown, Leader>());

export function leaderOf(client: HttpClient, datacenter: unknown): Leader {
  const leader = leaders(client).get(datacenter) ?? { caughtUpAt: Number.NEGATIVE_INFINITY };
  leaders(client).set(datacenter, leader);
  return leader;
}

export interface Acceptance {
  /** Is called as soon as Consul has accepted a write, which may be sent once more and fail then. */
  onAccepted?: (() => void) | undefined;
}

interface Call extends Acceptance {
  method: string;
  path: string;
  isConsistent: boolean;
  /** The leader of the request's datacenter. */
  leader: Leader;
  /** The request was already repeated for as long as its refusal could be temporary. */
  wasRetried: boolean;
  signal: AbortSignal;
  /** A consistent read, with the request's token and datacenter. */
  read(path: string): Promise<unknown>;
}

/** Sends a request, and sends it once more if the answer may have come from a leader that had not caught up. */
export async function sendToCaughtUpLeader<T>(send: () => Promise<Reply<T>>, call: Call): Promise<Reply<T>> {
  const { method, path, wasRetried, signal } = call;
  const mayBeMisjudged = SILENTLY_MISJUDGED.some((request) => request.test(`${method} ${path}`));
  if (mayBeMisjudged) await awaitLeader(call);
  const started = Date.now();
  const wasHeld = () => Date.now() - started > ELECTION_MILLISECONDS;
  let accepted: Reply<T> | undefined;
  const attempt = async () => {
    const reply = await send();
    // Consul refuses a check-and-set with `false`, as it does the repeat of one that it has applied.
    if (reply.body === false) return accepted ?? reply;
    accepted = reply;
    call.onAccepted?.();
    return reply;
  };
  try {
    const first = await attempt();
    noteRead(call, first);
    if (!mayBeMisjudged || !wasHeld() || signal.aborted) return first;
  } catch (error) {
    if (isRefusal(error, 404)) noteRead(call, error);
    // For a single ACL object, "ACL not found" can mean that it is missing, and `find` checks that.
    const isAclRead = method === "GET" && /^\/v1\/acl\/[\w-]+\//.test(path);
    const isTokenUnknown = isRefusal(error, /ACL not found$/) && !isAclRead;
    const isRefusedWrite = method !== "GET" && isRefusal(error, 500) && !isUnavailable(error) && !wasRetried;
    if (!isTokenUnknown && !(isRefusedWrite && wasHeld())) throw error;
  }
  await sleep(CATCH_UP_MILLISECONDS, signal);
  if (mayBeMisjudged || method !== "GET") await awaitLeader(call);
  return attempt();
}

/** Only Consul's own answer has the index header. */
function noteRead({ method, path, isConsistent, leader }: Call, { headers }: Pick<Reply<unknown>, "headers">): void {
  const hasWaited = method === "GET" && isConsistent && WAITS_FOR_LEADER.test(path) && "x-consul-index" in headers;
  if (hasWaited) leader.caughtUpAt = performance.now();
}

/** A refusal, as from a proxy that passes only some paths, is ignored here, so that the request itself reports it. */
async function awaitLeader({ read, leader }: Call): Promise<void> {
  if (performance.now() - leader.caughtUpAt < SAME_LEADER_MILLISECONDS) return;
  await read(NO_SESSION).catch((error) => {
    if (!(error instanceof ApiError) || isUnavailable(error)) throw error;
  });
}
